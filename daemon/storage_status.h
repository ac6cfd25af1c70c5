#pragma once

#include <vector>

#include "daemon/api/status.h"
#include "daemon/loop/storage_pools.h"
#include "readahead/storage/system_storage.h"

// The parts of /api/status that describe this machine's storage. Neither touches it.
namespace pagewarm::daemon {

/// The same roots, with their folders on this machine in place of their paths in the library.
[[nodiscard]] std::vector<api::RootStatus> located(std::vector<api::RootStatus> roots,
                                                   const storage::SystemStorage& storage);

[[nodiscard]] std::vector<api::MountStatus> mount_statuses(const storage::SystemStorage& storage,
                                                           const loop::StoragePools& pools);

}  // namespace pagewarm::daemon
