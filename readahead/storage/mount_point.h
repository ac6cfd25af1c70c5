#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "readahead/storage/mount.h"
#include "readahead/storage/path.h"

namespace pagewarm::storage {

/// Tells branches apart for as long as they stay where they are.
using BranchId = std::uint32_t;
inline constexpr BranchId no_branch = 0;

/// One of the folders that a union joins.
struct Branch {
  BranchId id = no_branch;
  std::string name;           ///< Its path as the union has it, which in a container is the host's. May be empty.
  std::string folder;         ///< Where it is for this process, or as much of it as is in reach.
  std::string top;            ///< Its part of the `MountPoint`, at or below `folder`. It need not exist.
  std::vector<Mount> mounts;  ///< The one that holds `top`, and those below.

  bool operator==(const Branch&) const = default;
};

/// Where a mount begins in the library: a root, or a folder below one on which something is mounted.
struct MountPoint {
  Path folder;
  std::string location;  ///< Without links.
  Mount mount;
  std::vector<Branch> branches;  ///< Those in reach, in the union's order where that is known.
  bool was_searched = false;     ///< For branches.

  /// Where `branch` would have what the union has at `below`, which is at or below `location`.
  [[nodiscard]] std::string on(const Branch& branch, std::string_view below) const;
  [[nodiscard]] bool is_same_as(const MountPoint& other) const {
    return folder == other.folder && location == other.location && mount.is_same_as(other.mount);
  }
};

/// What is at and below a folder has come from elsewhere since some moment.
struct MountChange {
  Path folder;
  std::optional<Mount> gone;    ///< What was mounted there, if the library is no longer on that at all.
  bool has_other_files = true;  ///< False if only a union's branches have been found.
};

/// Folders come before those that hold them.
[[nodiscard]] std::vector<MountChange> changes_between(const std::vector<MountPoint>& before,
                                                       const std::vector<MountPoint>& after);

/// The path of `location` within the file system that `mount` shows, with no slash at its end. On ZFS it begins with
/// the dataset's name, which is usually the way to where that is mounted.
[[nodiscard]] std::string path_within(const Mount& mount, std::string_view location);

/// `rest` is empty, or relative, or begins with a slash.
[[nodiscard]] std::string joined(std::string_view folder, std::string_view rest);

}  // namespace pagewarm::storage
