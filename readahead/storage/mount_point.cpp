#include "readahead/storage/mount_point.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace pagewarm::storage {
namespace {

bool have_same_disks(const Branch& one, const Branch& other) {
  return one.top == other.top && std::ranges::equal(one.mounts, other.mounts, &Mount::is_same_as);
}

}  // namespace

std::string MountPoint::on(const Branch& branch, std::string_view below) const {
  return joined(branch.top, below.substr(location.size()));
}

std::vector<MountChange> changes_between(const std::vector<MountPoint>& before, const std::vector<MountPoint>& after) {
  std::vector<MountChange> changes;
  for (const MountPoint& old : before) {
    const auto now = std::ranges::find(after, old.folder, &MountPoint::folder);
    if (now == after.end() || !now->is_same_as(old)) {
      const bool stays = std::ranges::any_of(after, [&](const auto& each) { return each.mount.is_same_as(old.mount); });
      changes.push_back({old.folder, stays ? std::nullopt : std::optional(old.mount)});
    } else if (!std::ranges::equal(old.branches, now->branches, have_same_disks)) {
      changes.push_back({.folder = old.folder, .has_other_files = old.was_searched});
    }
  }
  for (const MountPoint& now : after) {
    if (std::ranges::count(before, now.folder, &MountPoint::folder) == 0) changes.push_back({now.folder});
  }
  std::ranges::sort(changes, std::greater(), &MountChange::folder);
  return changes;
}

std::string path_within(const Mount& mount, std::string_view location) {
  const std::string path = joined(mount.root, location.substr(std::min(mount.point.size(), location.size())));
  return (mount.type == "zfs" ? mount.source : "") + (path == "/" ? "" : path);
}

std::string joined(std::string_view folder, std::string_view rest) {
  if (rest.starts_with('/')) rest.remove_prefix(1);
  return fmt::format("{}{}{}", folder, rest.empty() || folder.ends_with('/') ? "" : "/", rest);
}

}  // namespace pagewarm::storage
