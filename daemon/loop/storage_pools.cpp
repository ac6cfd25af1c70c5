#include "daemon/loop/storage_pools.h"

#include <algorithm>

namespace pagewarm::loop {
namespace {

struct LaneShape {
  const char* name;
  WorkerPool::Limits limits;
};

constexpr std::array<LaneShape, 4> lane_shapes{{
    {"foreground", {.threads = 64, .queue = 4096}},
    {"warming", {.threads = StoragePools::warming_threads, .queue = 256}},
    {"background", {.threads = 40, .queue = 1024}},
    {"closing", {.threads = 2, .queue = 1 << 20}},  // Never refuses: the descriptor limit is its bound.
}};

/// A thread that is stuck in a dead mount cannot be ended. As those at one point near this number, new pools there get
/// fewer, down to two each.
constexpr std::size_t max_stuck_threads = 512;

}  // namespace

WorkerPool& StoragePools::at(const storage::Mount& mount, Lane lane) { return lane_of(pools_for(mount), lane); }

StoragePools::PerMount& StoragePools::pools_for(const storage::Mount& mount) {
  std::list<PerMount>& all = by_point_[mount.point];
  auto found = std::ranges::find_if(all, [&](const PerMount& each) { return each.mount.is_same_as(mount); });
  if (found != all.end()) return *found;
  found = std::ranges::find_if(all, &PerMount::is_idle);
  PerMount& pools = found != all.end() ? *found : all.emplace_back();
  pools.mount = mount;
  return pools;
}

WorkerPool& StoragePools::lane_of(PerMount& pools, Lane lane) {
  const auto index = static_cast<std::size_t>(lane);
  std::optional<WorkerPool>& pool = pools.lanes[index];
  if (pool) return *pool;
  std::size_t room = max_stuck_threads;
  for (const PerMount& other : by_point_[pools.mount.point]) {
    if (&other != &pools) room -= std::min(room, other.load().running);
  }
  WorkerPool::Limits limits = lane_shapes[index].limits;
  limits.threads = std::max<std::size_t>(limits.threads * room / max_stuck_threads, 2);
  return pool.emplace(loop_, lane_shapes[index].name, limits);
}

void StoragePools::give_up() {
  for (auto& [point, all] : by_point_) {
    for (PerMount& pools : all) {
      if (auto& pool = pools.lanes[static_cast<std::size_t>(Lane::foreground)]) pool->give_up();
    }
  }
}

void StoragePools::close(const storage::Mount& mount, Descriptor file) {
  pools_for(mount).to_close.push_back(std::move(file));
  if (!close_timer_.is_set()) close_timer_.after(1ms);
}

void StoragePools::close_batches() {
  for (auto& [point, all] : by_point_) {
    for (PerMount& pools : all) {
      if (pools.to_close.empty()) continue;
      auto close_all = [files = std::exchange(pools.to_close, {})]() mutable { files.clear(); };
      std::ignore = lane_of(pools, Lane::closing).run(std::move(close_all), [] {});
    }
  }
}

WorkerPool::Load StoragePools::load(const storage::Mount& mount) const {
  const auto all = by_point_.find(mount.point);
  if (all == by_point_.end()) return {};
  const auto found = std::ranges::find_if(all->second, [&](const auto& each) { return each.mount.is_same_as(mount); });
  return found != all->second.end() ? found->load() : WorkerPool::Load{};
}

bool StoragePools::is_idle() const {
  return std::ranges::all_of(by_point_,
                             [](const auto& each) { return std::ranges::all_of(each.second, &PerMount::is_idle); });
}

WorkerPool::Load StoragePools::PerMount::load() const {
  WorkerPool::Load total;
  for (const auto& pool : lanes) {
    if (!pool) continue;
    const WorkerPool::Load load = pool->load();
    total.running += load.running;
    total.queued += load.queued;
    total.stuck += load.stuck;
    total.refused += load.refused;
    total.is_moving = total.is_moving || load.is_moving;
  }
  return total;
}

bool StoragePools::PerMount::is_idle() const {
  const WorkerPool::Load total = load();
  return total.running + total.queued == 0 && to_close.empty();
}

}  // namespace pagewarm::loop
