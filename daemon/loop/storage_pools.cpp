#include "daemon/loop/storage_pools.h"

namespace pagewarm::loop {
namespace {

struct LaneShape {
  const char* name;
  WorkerPool::Limits limits;
};

constexpr std::array<LaneShape, 4> lane_shapes{{
    {"foreground", {.threads = 64, .queue = 4096}},
    {"warming", {.threads = StoragePools::warming_threads, .queue = 256}},
    {"background", {.threads = 8, .queue = 1024}},
    {"closing", {.threads = 2, .queue = 1 << 20}},  // Never refuses: the descriptor limit is its bound.
}};

}  // namespace

WorkerPool& StoragePools::at(const storage::Path& path, Lane lane) {
  const auto index = static_cast<std::size_t>(lane);
  std::optional<WorkerPool>& pool = mounts_[storage_.mount_of(path)->point].lanes[index];
  if (!pool) pool.emplace(loop_, lane_shapes[index].name, lane_shapes[index].limits);
  return *pool;
}

void StoragePools::give_up() {
  for (auto& [point, mount] : mounts_) {
    if (auto& pool = mount.lanes[static_cast<std::size_t>(Lane::foreground)]) pool->give_up();
  }
}

void StoragePools::close(const storage::Path& path, Descriptor file) {
  to_close_[&at(path, Lane::closing)].push_back(std::move(file));
  if (!close_timer_.is_set()) close_timer_.after(1ms);
}

void StoragePools::close_batches() {
  for (auto& [pool, batch] : std::exchange(to_close_, {})) {
    std::ignore = pool->run([files = std::move(batch)]() mutable { files.clear(); }, [] {});
  }
}

std::map<std::string, WorkerPool::Load> StoragePools::loads() const {
  std::map<std::string, WorkerPool::Load> totals;
  for (const auto& [point, mount] : mounts_) {
    WorkerPool::Load& total = totals[point];
    for (const auto& pool : mount.lanes) {
      if (!pool) continue;
      const WorkerPool::Load load = pool->load();
      total.running += load.running;
      total.queued += load.queued;
      total.stuck += load.stuck;
      total.refused += load.refused;
    }
  }
  return totals;
}

}  // namespace pagewarm::loop
