#include "readahead/storage/branch_search.h"

#include <fnmatch.h>
#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <span>

#include "readahead/storage/mergerfs.h"
#include "readahead/storage/roots.h"
#include "readahead/storage/system_file.h"

namespace pagewarm::storage {
namespace {

std::vector<std::string> expanded(const std::string& pattern) {
  glob_t matches{};
  glob(pattern.c_str(), GLOB_ONLYDIR, nullptr, &matches);  // NOLINT(concurrency-mt-unsafe): only with GLOB_TILDE
  const std::span paths(matches.gl_pathv, matches.gl_pathc);
  std::vector<std::string> folders(paths.begin(), paths.end());
  globfree(&matches);
  return folders;
}

std::string_view last_name_in(std::string_view location) { return location.substr(location.rfind('/') + 1); }

std::string_view parent_of(std::string_view location) { return location.substr(0, location.rfind('/')); }

/// Whether `pattern` could match `folder`, or something below it.
bool is_on_the_way(const std::string& folder, std::string_view pattern) {
  for (; pattern.find('/') != std::string_view::npos; pattern = parent_of(pattern)) {
    if (fnmatch(std::string(pattern).c_str(), folder.c_str(), FNM_PATHNAME) == 0) return true;
  }
  return false;
}

/// Not the kernel's own file systems, nor a share that may be dead, nor a union, which would show the same files.
bool may_be_a_disk(const Mount& mount) {
  constexpr std::array<std::string_view, 15> types{"ext2", "ext3",     "ext4", "xfs",      "btrfs",
                                                   "zfs",  "bcachefs", "f2fs", "jfs",      "exfat",
                                                   "vfat", "ntfs3",    "ntfs", "reiserfs", "hfsplus"};
  if (mount.is_fuse()) return !mount.is_union() && !mount.is_remote();
  return std::ranges::find(types, mount.type) != types.end();
}

std::optional<Attributes> attributes_at(const std::string& location) {
  struct stat status{};
  return lstat(location.c_str(), &status) == 0 ? std::optional(attributes_of(status)) : std::nullopt;
}

}  // namespace

BranchSearch::BranchSearch(MountPoint point, std::vector<std::string> named)
    : point_(std::move(point)), named_(std::move(named)), inside_(path_within(point_.mount, point_.location)) {}

BranchSearch::Found BranchSearch::run(std::vector<Mount> mounts) {
  mounts_ = std::move(mounts);
  const auto is_outdated = [this](const auto& each) { return each.first != key_of(std::get<0>(each.first)); };
  std::erase_if(folders_, is_outdated);
  std::erase_if(evidence_, is_outdated);
  branches_.clear();
  ask_for_names();

  take_named();
  const bool were_named = !branches_.empty();
  take_at_own_paths();
  if (point_.mount.type == "fuse.shfs") take_unraid_disks();
  if (point_.mount.is_union() && !were_named && (branches_.empty() || !names_left().empty())) search_other_disks();

  // Into the union's order, ahead of those whose names are not known.
  auto next = branches_.begin();
  for (const std::string& name : names_) {
    const auto named = std::ranges::find(next, branches_.end(), name, &Branch::name);
    if (named != branches_.end()) std::rotate(next++, named, named + 1);
  }
  return {branches_, names_left()};
}

std::vector<std::string> BranchSearch::Found::folders() const {
  std::vector<std::string> all(branches.size());
  std::ranges::transform(branches, all.begin(), &Branch::folder);
  return all;
}

void BranchSearch::forget_failures() {
  std::erase_if(folders_, [](const auto& each) { return !each.second; });
  std::erase_if(evidence_, [](const auto& each) { return each.second.verdict != Verdict::branch; });
  asked_.clear();
  expansions_.clear();
}

// With `xattr=nosys` mergerfs answers only until the kernel has had its first refusal, so silence changes nothing.
void BranchSearch::ask_for_names() {
  if (point_.mount.type != "fuse.mergerfs") return;
  const std::optional<std::string> control = mergerfs::control_file(point_.mount, mounts_);
  if (const std::string file = control.value_or(point_.location); std::exchange(asked_, file) == file) return;
  std::vector<std::string> names = control ? mergerfs::branches(*control) : mergerfs::branches_with(point_.location);
  if (!names.empty()) names_ = std::move(names);
}

// The setting is one list for all mounts, so each union takes only what can be its own.
void BranchSearch::take_named() {
  bool is_proven = point_.mount.is_union();
  for (const std::string& pattern : named_) {
    for (const std::string& match : matches_of(pattern)) {
      const std::optional<Folder> folder = folder_at(match);
      if (!folder || holder_of(folder->real).device == point_.mount.device) continue;
      const std::string top = top_in(folder->real);
      const Evidence& evidence = evidence_in(top);
      is_proven = is_proven || evidence.verdict == Verdict::branch;
      const bool is_at_own_path = std::ranges::count(names_, match) > 0;
      if (evidence.verdict != Verdict::stranger) take(folder->real, top, is_at_own_path ? match : evidence.name);
    }
  }
  if (!is_proven) branches_.clear();
}

void BranchSearch::take_at_own_paths() {
  for (const std::string& name : names_left()) {
    const std::optional<Folder> folder = name.starts_with('/') ? folder_at(name) : std::nullopt;
    if (!folder) continue;
    // In a container the same path may be part of the image, or another folder altogether.
    const std::string top = joined(folder->real, inside_);
    if (holder_of(top).type == "overlay" || holder_of(top).device == point_.mount.device) continue;
    if (evidence_in(top).verdict != Verdict::stranger) take(folder->real, top, name);
  }
}

void BranchSearch::take_unraid_disks() {
  const auto shares = std::ranges::find_if(mounts_, [](const Mount& mount) {
    return mount.type == "fuse.shfs" && mount.root == "/" && last_name_in(mount.point).starts_with("user");
  });
  if (shares == mounts_.end()) return;
  std::vector<std::string> disks;
  for (const Mount& mount : mounts_) {
    if (!may_be_a_disk(mount) || mount.point == "/" || parent_of(mount.point) != parent_of(shares->point)) continue;
    const bool is_whole_disk = mount.is_local() && mount.root == "/";
    if (is_whole_disk || evidence_in(top_in(mount.point)).verdict == Verdict::branch) disks.push_back(mount.point);
  }
  // Pools come before the array, and disk2 before disk10.
  std::ranges::sort(disks, [](const std::string& one, const std::string& other) {
    const auto is_in_array = [](const std::string& disk) { return last_name_in(disk).starts_with("disk"); };
    if (is_in_array(one) != is_in_array(other)) return is_in_array(other);
    return strverscmp(one.c_str(), other.c_str()) < 0;
  });
  for (const std::string& disk : disks) take(disk, top_in(disk), "");
}

// A container's mount holds the end of a branch's name, or none of it: /mnt/disk1/data may be /host/disk1/data,
// /disk1/data or /one.
void BranchSearch::search_other_disks() {
  std::vector<std::string> unproven;
  for (const Mount& mount : mounts_) {
    const auto is_called_so = [&](const std::string& name) { return last_name_in(name) == last_name_in(mount.point); };
    const bool is_expected = !mount.is_union() && std::ranges::any_of(names_left(), is_called_so);
    if (is_expected || may_be_a_disk(mount)) try_candidate(mount.point, unproven);
  }
  for (const Mount& mount : mounts_) {
    if (!may_be_a_disk(mount) || mount.point == "/") continue;
    for (const std::string& name : names_left()) {
      for (std::size_t at = name.find('/'); at != std::string::npos; at = name.find('/', at + 1)) {
        try_candidate(joined(mount.point, name.substr(at)), unproven);
      }
    }
  }
  for (const std::string& folder : unproven) take_by_name(folder);
}

void BranchSearch::try_candidate(const std::string& folder, std::vector<std::string>& unproven) {
  if (!names_.empty() && names_left().empty()) return;
  const std::optional<Folder> found = folder_at(folder);
  if (!found || holder_of(found->real).device == point_.mount.device) return;
  const std::string top = top_in(found->real);
  const Evidence& evidence = evidence_in(top);
  if (evidence.verdict == Verdict::branch) take(found->real, top, evidence.name);
  if (evidence.verdict == Verdict::unproven) unproven.push_back(found->real);
}

// A disk that has none of the library yet can be told only by its name. Any mount may be called disk3, so it must also
// lie beside a known branch, here as in the union's own list.
void BranchSearch::take_by_name(const std::string& folder) {
  for (const std::string& name : names_left()) {
    const auto is_beside = [&](const Branch& known) {
      return parent_of(known.folder) == parent_of(folder) && parent_of(known.name) == parent_of(name);
    };
    if (last_name_in(name) == last_name_in(folder) && std::ranges::any_of(branches_, is_beside))
      take(folder, top_in(folder), name);
  }
}

void BranchSearch::take(const std::string& folder, const std::string& top, std::string name) {
  const std::optional<Folder> own = folder_at(top);
  const auto is_taken = [&](const Branch& branch) {
    if (branch.top == top || (!name.empty() && branch.name == name)) return true;
    const std::optional<Folder>& other = folder_at(branch.top);
    return own && other && own->identity == other->identity && holder_of(top).is_local();
  };
  if (std::ranges::any_of(branches_, is_taken)) return;
  const auto id = static_cast<BranchId>(hash_of(top) % INT32_MAX + 1);
  branches_.push_back({id, std::move(name), folder, top});
}

std::vector<std::string> BranchSearch::names_left() const {
  std::vector<std::string> left = names_;
  std::erase_if(left, [&](const std::string& name) { return std::ranges::count(branches_, name, &Branch::name) > 0; });
  return left;
}

// `folder` is a whole branch, or a part of one, as where a container was given /mnt/disk1/media alone.
std::string BranchSearch::top_in(const std::string& folder) {
  std::string whole = joined(folder, inside_);
  if (folder_at(whole)) return whole;
  const std::string own_path = path_within(holder_of(folder), folder);
  for (std::string_view part = inside_; !part.empty(); part = parent_of(part)) {
    if (own_path.ends_with(part)) return joined(folder, std::string_view(inside_).substr(part.size()));
  }
  return whole;
}

const std::vector<std::string>& BranchSearch::matches_of(const std::string& pattern) {
  std::vector<Key> mounts;
  for (const Mount& mount : mounts_) {
    if (is_on_the_way(mount.point, pattern)) mounts.push_back(key_of(mount.point));
  }
  const auto [known, is_new] = expansions_.try_emplace(pattern);
  if (is_new || known->second.mounts != mounts) known->second = {std::move(mounts), expanded(pattern)};
  return known->second.matches;
}

const std::optional<BranchSearch::Folder>& BranchSearch::folder_at(const std::string& location) {
  const auto [known, is_new] = folders_.try_emplace(key_of(location));
  if (!is_new) return known->second;
  std::error_code error;
  std::string real = std::filesystem::canonical(location, error);
  if (const auto found = error ? std::nullopt : attributes_at(real); found && found->type == Type::folder) {
    known->second = Folder{std::move(real), {found->device, found->inode}};
  }
  return known->second;
}

const BranchSearch::Evidence& BranchSearch::evidence_in(const std::string& top) {
  const auto [known, is_new] = evidence_.try_emplace(key_of(top));
  if (is_new) known->second = compare_with_union(top);
  return known->second;
}

// The union shows every name that a branch has, though it may take the file of that name from another.
BranchSearch::Evidence BranchSearch::compare_with_union(const std::string& top) const {
  constexpr std::size_t max_names = 256, max_in_a_folder = 16;
  Evidence evidence;
  std::size_t names = 0;
  for (std::vector<std::string> pending{""}; !pending.empty() && names < max_names;) {
    const std::string folder = std::move(pending.back());
    pending.pop_back();
    const std::size_t enough = names + max_in_a_folder;
    std::error_code error;
    for (std::filesystem::directory_iterator at(joined(top, folder), error), end; !error && at != end && names < enough;
         at.increment(error)) {
      if (is_hidden(at->path().filename().native())) continue;
      ++names;
      const std::string rest = joined(folder, at->path().filename().native()), shown_at = joined(point_.location, rest);
      const std::optional<Attributes> shown = attributes_at(shown_at);
      const bool is_missing = !shown && errno == ENOENT;
      const std::optional<Attributes> own = attributes_at(at->path());
      if (own && is_missing) return {Verdict::stranger};
      if (!own || !shown) continue;
      if (own->type == Type::folder) pending.push_back(rest);
      if (own->type != Type::file || !own->has_content_of(*shown) || own->changed_ns != shown->changed_ns) continue;
      if (names_.empty()) return {Verdict::branch};
      // Only a file that is on one branch tells what mergerfs calls this one.
      evidence.verdict = Verdict::branch;
      if (const auto holders = mergerfs::branches_with(shown_at); holders.size() == 1) {
        return {Verdict::branch, holders.front()};
      }
    }
  }
  return evidence;
}

const Mount& BranchSearch::holder_of(const std::string& location) const {
  const Mount* mount = mount_holding(mounts_, location);
  return mount != nullptr ? *mount : point_.mount;
}

BranchSearch::Key BranchSearch::key_of(const std::string& location) const {
  const Mount& mount = holder_of(location);
  return {location, mount.id, mount.device};
}

}  // namespace pagewarm::storage
