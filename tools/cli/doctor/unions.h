#pragma once

#include <optional>
#include <string>
#include <vector>

#include "readahead/storage/system_storage.h"
#include "tools/cli/doctor/finding.h"

namespace pagewarm::cli::doctor {

/// What a running daemon gives as a mount's branches. Nothing without one.
using DaemonsBranches = std::optional<std::vector<std::string>>;

/// If the top of `storage` is on a union, finds its branches as the daemon does, gives them to `storage`, and says
/// whether all are in reach. Blocks.
void check_union(storage::SystemStorage& storage, const DaemonsBranches& daemons, const Say& say);

}  // namespace pagewarm::cli::doctor
