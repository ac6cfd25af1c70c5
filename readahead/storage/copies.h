#pragma once

#include <optional>
#include <string>

#include "base/descriptor.h"
#include "readahead/storage/mount_point.h"
#include "readahead/storage/storage.h"
#include "readahead/storage/system_file.h"

// Which of a union's branches has a file. `location` is the file's in the union, without links. Calls block.
namespace pagewarm::storage {

/// A regular file on a branch, reached through no link.
struct Copy {
  const Branch* branch = nullptr;
  Descriptor pin;  ///< O_PATH.
  Attributes attributes;
};

/// The copy that a reader of the union gets. The union has just shown the file with these `attributes`, and `just_used`
/// is where another program was seen to read it. Nothing if no branch in reach has such a file.
[[nodiscard]] std::optional<Copy> choose_copy(const MountPoint& point, const Opened& in_union,
                                              const Attributes& attributes, BranchId just_used);

/// The branch that has the file, found without a lookup on a disk that is not awake. `last_seen` counts among several,
/// and where it cannot be checked. Null if none has it, and nothing if that cannot be told.
[[nodiscard]] std::optional<const Branch*> find_branch_quietly(const MountPoint& point, const std::string& location,
                                                               BranchId last_seen, const Storage::IsAwake& is_awake);

}  // namespace pagewarm::storage
