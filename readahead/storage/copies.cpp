#include "readahead/storage/copies.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>
#include <vector>

#include "readahead/storage/lookup.h"
#include "readahead/storage/mergerfs.h"

namespace pagewarm::storage {
namespace {

std::optional<Copy> copy_from(const Branch& branch, Lookup lookup) {
  struct stat status{};
  if (!lookup.pin || fstat(lookup.pin.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return Copy{&branch, std::move(lookup.pin), attributes_of(status)};
}

/// What the union shows of a file. It may answer from a cache, and a file that is being written never stands still.
class Shown {
 public:
  Shown(const Descriptor& in_union, const Attributes& attributes)
      : in_union_(in_union), first_(attributes), last_(attributes) {}

  /// Asks the union itself, after the copies have been looked at.
  void refresh() {
    struct statx ignored{};
    statx(in_union_.get(), "", AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &ignored);
    if (struct stat status{}; fstat(in_union_.get(), &status) == 0) last_ = attributes_of(status);
  }

  [[nodiscard]] bool matches(const Copy& copy) const {
    const Attributes& own = copy.attributes;
    const bool is_between = first_.modified_ns <= own.modified_ns && own.modified_ns <= last_.modified_ns &&
                            first_.size <= own.size && own.size <= last_.size;
    return is_between || own.has_content_of(last_);
  }
  [[nodiscard]] const Attributes& attributes() const { return last_; }

 private:
  const Descriptor& in_union_;
  const Attributes first_;
  Attributes last_;
};

// The union has just looked the file up, so the kernel nearly always remembers it. Other disks are asked only if not,
// and then only as far as the union would go.
std::vector<Copy> find_copies(const MountPoint& point, const std::string& location, Shown& shown, BranchId just_used) {
  std::vector<Copy> copies;
  const auto has_match = [&] {
    if (copies.empty()) return false;
    if (std::ranges::any_of(copies, std::bind_front(&Shown::matches, &shown))) return true;
    shown.refresh();
    return std::ranges::any_of(copies, std::bind_front(&Shown::matches, &shown));
  };
  std::vector<const Branch*> unknown;
  for (const Branch& branch : point.branches) {
    Lookup lookup = (branch.id == just_used ? look_up : look_up_cached)(point.on(branch, location));
    if (!lookup.is_known) unknown.push_back(&branch);
    if (auto copy = copy_from(branch, std::move(lookup))) copies.push_back(std::move(*copy));
  }
  for (auto next = unknown.begin(); !has_match(); ++next) {
    // The union's file is out of reach, and any copies are hidden by it.
    if (next == unknown.end()) return {};
    if (auto copy = copy_from(**next, look_up(point.on(**next, location)))) copies.push_back(std::move(*copy));
  }
  std::ranges::sort(copies, {}, &Copy::branch);
  return copies;
}

}  // namespace

// With `func.getattr=newest`, mergerfs shows the attributes of one copy and opens another.
std::optional<Copy> choose_copy(const MountPoint& point, const Opened& in_union, const Attributes& attributes,
                                BranchId just_used) {
  Shown shown(in_union.fd, attributes);
  std::vector<Copy> copies = find_copies(point, in_union.location, shown, just_used);
  if (copies.empty()) return std::nullopt;
  if (copies.size() == 1) return std::move(copies.front());

  const std::string name = point.mount.type == "fuse.mergerfs" ? mergerfs::branch_of(in_union.location) : "";
  const auto named =
      std::ranges::find_if(copies, [&](auto& copy) { return !name.empty() && copy.branch->name == name; });
  const Attributes expected = named != copies.end() ? named->attributes : shown.attributes();
  const auto rank = [&](const Copy& copy) {
    const bool matches = copy.attributes.has_content_of(expected);
    // A backup reads hidden copies too, so a read counts only where the union can have led it.
    const bool is_credible = matches || (named == copies.end() && &copy == &copies.front());
    return std::tuple(is_credible && copy.branch->id == just_used, named != copies.end() && &copy == &*named, matches,
                      copy.attributes.changed_ns == expected.changed_ns);
  };
  return std::move(*std::ranges::max_element(copies, {}, rank));
}

std::optional<const Branch*> find_branch_quietly(const MountPoint& point, const std::string& location,
                                                 BranchId last_seen, const Storage::IsAwake& is_awake) {
  const auto last = std::ranges::find(point.branches, last_seen, &Branch::id);
  const Branch* still_there =
      last != point.branches.end() && look_up_cached(point.on(*last, location)).pin ? &*last : nullptr;
  bool has_skipped = false;
  for (const Branch& branch : point.branches) {
    const std::string there = point.on(branch, location);
    const Mount* mount = mount_holding(branch.mounts, there);
    Lookup lookup = look_up_cached(there);
    if (!lookup.is_known && mount != nullptr && is_awake(*mount)) lookup = look_up(there);
    if (lookup.pin) return still_there != nullptr ? still_there : &branch;
    if (!lookup.is_known && branch.id == last_seen) return &branch;
    if (lookup.is_known) continue;
    // The union would ask this disk first. A share's client soon forgets every answer, though, and asking its server
    // seldom wakes a disk: to wait for that one would be to wait for all to be awake at once.
    if (mount != nullptr && mount->is_local()) return std::nullopt;
    has_skipped = true;
  }
  return has_skipped ? std::nullopt : std::optional<const Branch*>(nullptr);
}

}  // namespace pagewarm::storage
