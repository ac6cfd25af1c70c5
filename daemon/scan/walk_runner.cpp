#include "daemon/scan/walk_runner.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace pagewarm::scan {
namespace {

// Enough to hide most of the round trips, and few enough to leave the share to readers.
constexpr std::size_t jobs_per_share = 4;
constexpr std::size_t max_steps_per_job = 32;

}  // namespace

WalkRunner::WalkRunner(loop::Loop& loop, loop::StoragePools& pools, std::shared_ptr<library::Walk> walk,
                       const std::vector<storage::Path>& starts, std::function<void()> finished)
    : pools_(pools), walk_(std::move(walk)), finished_(std::move(finished)), resume_(loop, [this] { advance(); }) {
  for (const storage::Path& start : starts) add({library::Walk::Step{start}});
  resume_.after(0ms);
}

void WalkRunner::add(Steps steps) {
  for (library::Walk::Step& step : steps) {
    Share& share = shares_[&pools_.at(step.folder, loop::Lane::background)];
    share.pending.push_back(std::move(step));
  }
}

void WalkRunner::advance() {
  bool busy = false;
  for (auto& [pool, share] : shares_) {
    while (!share.pending.empty() && share.jobs < jobs_per_share) {
      if (start_job(*pool, share)) continue;
      resume_.after(1s);
      break;
    }
    busy = busy || share.jobs > 0 || !share.pending.empty();
  }
  if (busy) return;
  resume_.cancel();
  std::exchange(finished_, nullptr)();
}

bool WalkRunner::start_job(loop::WorkerPool& pool, Share& share) {
  const auto count = std::clamp<std::size_t>(share.pending.size() / jobs_per_share, 1, max_steps_per_job);
  const auto first = share.pending.end() - static_cast<std::ptrdiff_t>(count);
  const bool started = pool.run(
      [walk = walk_, steps = Steps(first, share.pending.end())] {
        Steps found;
        for (const library::Walk::Step& step : steps) std::ranges::move(walk->visit(step), std::back_inserter(found));
        return found;
      },
      [self = std::weak_ptr(self_), &share](Steps found) {
        const auto runner = self.lock();
        if (!runner) return;
        --share.jobs;
        (*runner)->add(std::move(found));
        (*runner)->advance();
      });
  if (!started) return false;
  share.pending.erase(first, share.pending.end());
  ++share.jobs;
  return true;
}

}  // namespace pagewarm::scan
