#pragma once

#include <string>

#include "readahead/storage/mount.h"

// rclone's options do not show in the mount table, only in its process's arguments.
namespace pagewarm::cli::doctor {

/// Whether a process that this one can see serves the mount with `--vfs-cache-mode full`.
[[nodiscard]] bool has_rclone_cache(const storage::Mount& mount);

/// The mount's own, less an option that is set already.
[[nodiscard]] std::string way_to_keep_cache(const storage::Mount& mount);

}  // namespace pagewarm::cli::doctor
