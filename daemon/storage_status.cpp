#include "daemon/storage_status.h"

#include <array>

namespace pagewarm::daemon {

std::vector<api::RootStatus> located(std::vector<api::RootStatus> roots, const storage::SystemStorage& storage) {
  for (api::RootStatus& root : roots) {
    root.folder = storage.location_of(storage::Path().child(root.folder)).value_or(root.folder);
  }
  return roots;
}

std::vector<api::MountStatus> mount_statuses(const storage::SystemStorage& storage, const loop::StoragePools& pools) {
  constexpr std::array retention_names{"kept", "while-open", "until-open", "never"};
  auto loads = pools.loads();
  std::vector<api::MountStatus> statuses;
  for (const storage::Mount& mount : storage.mounts()) {
    const loop::WorkerPool::Load& load = loads[mount.point];
    statuses.push_back({.point = mount.point,
                        .type = mount.type,
                        .retention = retention_names[static_cast<std::size_t>(mount.retention())],
                        .health = load.stuck > 0 ? "stuck" : "ok",
                        .running = load.running,
                        .queued = load.queued,
                        .stuck = load.stuck,
                        .refused = load.refused});
  }
  return statuses;
}

}  // namespace pagewarm::daemon
