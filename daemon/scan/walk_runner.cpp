#include "daemon/scan/walk_runner.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace pagewarm::scan {
namespace {

using Step = library::Walk::Step;

/// A job ends at any of these, so that the width follows the share closely and the stack stays short.
constexpr std::size_t max_steps_per_job = 64, max_found_per_job = 32;
constexpr Duration max_job_time = 100ms;

struct Visits {
  std::vector<Step> next;  ///< Those that it did not come to, and then those that it found.
  std::vector<storage::Path> leaves;
  Duration for_each_folder{};
};

/// Blocks.
Visits visit_some(library::Walk& walk, std::vector<Step> steps) {
  const TimePoint began = Clock::now();
  Visits visits;
  std::vector<Step> found;
  int visited = 0;
  do {
    std::vector<Step> below = walk.visit(steps.back());
    if (below.empty()) visits.leaves.push_back(std::move(steps.back().folder));
    std::ranges::move(below, std::back_inserter(found));
    steps.pop_back();
    ++visited;
  } while (!steps.empty() && found.size() < max_found_per_job && Clock::now() - began < max_job_time);
  visits.for_each_folder = (Clock::now() - began) / visited;
  visits.next = std::move(steps);
  std::ranges::move(found, std::back_inserter(visits.next));
  return visits;
}

// FUSE takes the lookups in one folder one at a time, so siblings stay in one job while there is work for the others.
std::size_t steps_for_a_job(const std::vector<Step>& pending, std::size_t width) {
  std::size_t siblings = 0;
  for (auto at = pending.rbegin(); at != pending.rend() && siblings <= max_steps_per_job; ++at, ++siblings) {
    if (at->above != pending.back().above) break;
  }
  const std::size_t fair_share = std::clamp<std::size_t>(pending.size() / width, 1, max_steps_per_job);
  return siblings <= max_steps_per_job && pending.size() - siblings >= width ? siblings : fair_share;
}

}  // namespace

WalkRunner::WalkRunner(loop::Loop& loop, loop::StoragePools& pools, const storage::Storage& storage,
                       std::shared_ptr<library::Walk> walk, const std::vector<storage::Path>& starts,
                       Listeners listeners)
    : pools_(pools), storage_(storage), walk_(std::move(walk)), listeners_(std::move(listeners)), resume_(loop, [this] {
        advance();
      }) {
  for (const storage::Path& start : starts) add({Step{start}});
  resume_.after(0ms);
}

void WalkRunner::abandon(const storage::Mount& mount) {
  std::erase_if(shares_, [&](const auto& share) { return share->mount.is_same_as(mount); });
  resume_.after(0ms);
}

void WalkRunner::add(Steps steps) {
  for (Step& step : steps) {
    const std::shared_ptr<const storage::Mount> mount = storage_.mount_at(step.folder);
    auto share = std::ranges::find_if(shares_, [&](const auto& each) { return each->mount.is_same_as(*mount); });
    if (share == shares_.end()) share = shares_.insert(share, std::make_shared<Share>(Share{*mount}));
    (*share)->pending.push_back(std::move(step));
  }
}

void WalkRunner::advance() {
  bool busy = false;
  for (const std::shared_ptr<Share>& share : shares_) {
    while (!share->pending.empty() && share->jobs < share->width.jobs()) {
      if (start_job(share)) continue;
      resume_.after(1s);
      break;
    }
    busy = busy || share->jobs > 0 || !share->pending.empty();
  }
  if (busy) return;
  resume_.cancel();
  std::exchange(listeners_.finished, nullptr)();
}

bool WalkRunner::start_job(const std::shared_ptr<Share>& share) {
  const std::size_t width = share->width.jobs();
  const auto first = share->pending.end() - static_cast<std::ptrdiff_t>(steps_for_a_job(share->pending, width));
  auto work = [walk = walk_, steps = Steps(first, share->pending.end())]() mutable {
    return visit_some(*walk, std::move(steps));
  };
  auto done = [this, weak = std::weak_ptr(share), width](Visits visits) {
    const std::shared_ptr<Share> own = weak.lock();
    if (!own) return;
    // A job that ran beside fewer others shows nothing about this width.
    if (own->jobs-- >= width) own->width.finished(width, visits.for_each_folder);
    if (listeners_.leaves) listeners_.leaves(visits.leaves);
    add(std::move(visits.next));
    advance();
  };
  if (!pools_.at(share->mount, loop::Lane::background).run(std::move(work), std::move(done))) return false;
  share->pending.erase(first, share->pending.end());
  ++share->jobs;
  return true;
}

}  // namespace pagewarm::scan
