#include "readahead/library/walk.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "readahead/library/folders.h"

namespace pagewarm::library {
namespace {

constexpr std::size_t max_failed_folders = 256;

// The time is part of it because inode numbers repeat on some shares, as between btrfs subvolumes over NFS.
std::uint64_t identity_of(const storage::Attributes& attributes) {
  std::uint64_t hash = 0;
  for (const auto part : {attributes.device, attributes.inode, static_cast<std::uint64_t>(attributes.modified_ns)}) {
    hash = (hash ^ part) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  return hash;
}

bool reaches(Walk::Depth depth, Index::Kind kind) {
  if (depth == Walk::Depth::additions) return kind == Index::Kind::unknown;
  return depth == Walk::Depth::everything || (kind != Index::Kind::series && kind != Index::Kind::shelf);
}

}  // namespace

Walk::Walk(storage::Storage& storage, Index& index, storage::Path root, Depth depth)
    : storage_(storage), index_(index), root_(std::move(root)), depth_(depth) {}

std::vector<Walk::Step> Walk::visit(const Step& step) {
  // Looking at an automount that has expired would mount it again, and so on for ever.
  if (storage_.mount_at(step.folder)->type == "autofs" && index_.has_content(step.folder)) return {};
  Identities lineage = step.above ? *step.above : identities_above(step.folder);
  const Result<bool> go_below = read(step, lineage);
  {
    const std::lock_guard lock(mutex_);
    outcome_.last_progress = Clock::now();
  }
  if (!go_below) return after_failure(step, go_below.error());
  return *go_below ? steps_below(step, std::move(lineage)) : std::vector<Step>();
}

Walk::Outcome Walk::outcome() const {
  const std::lock_guard lock(mutex_);
  return outcome_;
}

/// Adds the folder to `lineage`, and tells whether to go on to the folders in it.
Result<bool> Walk::read(const Step& step, Identities& lineage) {
  const storage::Path& folder = step.folder;
  const auto attributes = storage_.stat(folder);
  if (!attributes) return fail(attributes.error());
  if (attributes->type != storage::Type::folder) return fail(Error{Fault::missing, "it is not a folder", ENOTDIR});

  const std::uint64_t identity = identity_of(*attributes);
  const bool has_inodes = attributes->inode != 0;
  if (has_inodes && std::ranges::count(lineage, identity) > 0) {
    index_.record(folder, 0, {});  // A link back to a folder above it.
    return false;
  }
  lineage.push_back(identity);
  const std::optional<Index::Folder> known = step.above ? index_.find(folder) : std::nullopt;
  if (known && known->kind == Index::Kind::chapter && known->modified_ns == attributes->modified_ns) return true;

  const auto entries = storage_.list(folder);
  if (!entries) return fail(entries.error());
  FolderSummary summary = summarise(*entries);
  if (has_inodes && !summary.folders.empty() && !may_branch_again(identity)) summary.folders.clear();
  const bool is_empty_root = folder == root_ && entries->empty();
  // A root that has become empty is a share that has gone, and keeps its index.
  const bool changed = !(is_empty_root && index_.has_content(root_)) &&
                       index_.record(folder, attributes->modified_ns, std::move(summary));

  const std::lock_guard lock(mutex_);
  if (folder == root_) outcome_.root = is_empty_root ? Root::empty : Root::present;
  if (changed) ++outcome_.changed;
  outcome_.entries += entries->size();
  return !entries->empty();
}

std::vector<Walk::Step> Walk::steps_below(const Step& step, Identities lineage) {
  const Depth depth = step.only_additions ? Depth::additions : depth_;
  const auto above = std::make_shared<const Identities>(std::move(lineage));
  std::vector<Step> steps;
  for (Index::Folder& child : index_.children(step.folder)) {
    if (reaches(depth, child.kind)) steps.push_back({std::move(child.path), above});
  }
  if (step.folder.depth() < storage::max_depth) return steps;
  for (const Step& each : steps) index_.record(each.folder, 0, {});
  const std::lock_guard lock(mutex_);
  outcome_.too_deep += steps.size();
  return {};
}

std::vector<Walk::Step> Walk::after_failure(const Step& step, const Error& error) {
  const std::lock_guard lock(mutex_);
  if (step.folder == root_) {
    outcome_.root = error.fault == Fault::missing ? Root::missing : Root::unreadable;
    outcome_.error = error;
  } else if (error.fault != Fault::missing) {
    if (++outcome_.failed <= max_failed_folders) outcome_.failed_folders.push_back(step.folder);
    if (!outcome_.error) outcome_.error = error;
    outcome_.worth_retrying = outcome_.worth_retrying || !is_out_of_reach(error);
  } else if (!step.above) {
    // Only its parent's listing tells a folder that was removed from a share that has gone.
    return {Step{.folder = step.folder.parent(), .only_additions = true}};
  }
  return {};
}

Walk::Identities Walk::identities_above(const storage::Path& start) {
  Identities identities;
  for (storage::Path above = start; above != root_ && !above.is_top();) {
    above = above.parent();
    if (const auto attributes = storage_.stat(above)) identities.push_back(identity_of(*attributes));
  }
  return identities;
}

// Links need no loop to make a walk endless: two from each folder to the next double it at every level.
bool Walk::may_branch_again(std::uint64_t identity) {
  constexpr int max_names = 16;
  const std::lock_guard lock(mutex_);
  return ++times_branched_[identity] <= max_names;
}

}  // namespace pagewarm::library
