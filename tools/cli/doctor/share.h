#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "readahead/storage/mount.h"
#include "tools/cli/doctor/finding.h"
#include "tools/cli/doctor/unions.h"

namespace pagewarm::cli::doctor {

/// Whether a root of the library is there and can be read, what it is mounted from, how that caches and whether it
/// raises events; or the same for a mount below a root. Blocks.
void check_share(const std::string& folder, bool is_root, const DaemonsBranches& daemons, const Say& say);

/// Nothing unless `mount`'s share is also among `others` as a mount with a cache of its own.
[[nodiscard]] std::optional<Finding> twin_of(const storage::Mount& mount, const std::vector<storage::Mount>& others);

/// What /proc/PID/`file` says, for each process that this one can see.
[[nodiscard]] std::set<std::string> of_every_process(const char* file);

/// The mounts of every process that this one can see, containers' too. Touches none of them.
[[nodiscard]] std::vector<storage::Mount> everyones_mounts();

}  // namespace pagewarm::cli::doctor
