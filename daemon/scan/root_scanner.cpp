#include "daemon/scan/root_scanner.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "base/escape.h"

namespace pagewarm::scan {
namespace {

constexpr Duration merge_delay = 50ms;
/// A huge folder that downloads keep arriving in is listed again for a batch of them, and not for each.
constexpr Duration rest_for_each_entry = 250us, max_rest = 10s;
constexpr Duration verify_pause = 2s;
constexpr std::size_t max_wanted = 4096;

}  // namespace

RootScanner::RootScanner(Context context, storage::Path root, const std::string& name)
    : context_(std::move(context)),
      root_(std::move(root)),
      health_(name, context_.first_retry),
      start_timer_(context_.loop, [this] { start_wanted(); }),
      rest_timer_(context_.loop, [this] { start_wanted(); }),
      retry_timer_(context_.loop, [this] { retry(); }),
      verify_timer_(context_.loop, [this] {
        if (std::exchange(verify_again_, false)) verify();
      }) {
  track(Depth::everything).wanted.insert(root_);
  start(track(Depth::everything), Depth::everything);
}

void RootScanner::scan(Depth depth, const storage::Path& folder) {
  if (track(depth).wanted.size() < max_wanted) {
    track(depth).wanted.insert(folder);
  } else {
    track(Depth::everything).wanted.insert(root_);
  }
  if (!start_timer_.is_set()) start_timer_.after(merge_delay);
}

void RootScanner::verify() {
  verify_again_ = verify_timer_.is_set();
  if (verify_again_) return;
  verify_timer_.after(verify_pause);
  scan(Depth::additions, root_);
}

void RootScanner::mount_changed(const storage::MountChange& change) {
  std::erase_if(mount_tracks_, [&](const auto& each) { return change.folder.contains(each.first); });
  if (change.folder == root_) {
    for (Track& each : tracks_) each.runner.reset();
  }
  const auto abandon = [&](Track& it) {
    if (it.runner && change.gone) it.runner->abandon(*change.gone);
  };
  std::ranges::for_each(tracks_, abandon);
  for (auto& [folder, it] : mount_tracks_) abandon(it);

  if (change.folder == root_ || is_away()) return scan(Depth::everything, root_);
  Track& it = mount_tracks_[change.folder];
  it.wanted.insert(change.folder);
  start(it, Depth::everything);
}

void RootScanner::retry() {
  const std::vector<storage::Path> folders = health_.folders_to_retry();
  for (const storage::Path& folder : folders) scan(Depth::everything, folder);
  if (!health_.is_present() || (folders.empty() && health_.problem())) scan(Depth::everything, root_);
}

bool RootScanner::is_usable() const {
  return health_.is_scanned() ? health_.is_usable() : context_.index.has_content(root_);
}

api::RootStatus RootScanner::status() const {
  const library::Index::Totals totals = context_.index.totals(root_);
  api::RootStatus status{root_.text(), std::string(health_.state()), health_.problem(), totals.series, totals.chapters};
  if (is_stuck()) status.problem = fmt::format("a share in {} is not answering its scan", health_.title());
  return status;
}

bool RootScanner::is_stuck() const {
  const std::optional<WalkRunner>& runner = tracks_[static_cast<std::size_t>(Depth::everything)].runner;
  return runner && Clock::now() - runner->outcome().last_progress > loop::WorkerPool::stuck_after;
}

void RootScanner::start_wanted() {
  for (const Depth depth : {Depth::everything, Depth::series, Depth::additions}) {
    // Until a full scan has passed, every folder is an addition.
    const bool waits = depth != Depth::everything && track(Depth::everything).runner && !is_stuck();
    const bool rests = depth == Depth::additions && rest_timer_.is_set();
    if (!waits && !rests && !track(depth).runner && !track(depth).wanted.empty()) start(track(depth), depth);
  }
}

void RootScanner::start(Track& it, Depth depth) {
  const bool full = depth == Depth::everything && it.wanted.contains(root_);
  it.starts = full ? std::vector{root_} : std::vector(it.wanted.begin(), it.wanted.end());
  it.wanted.clear();
  it.began = Clock::now();
  if (full) {
    if (!health_.is_scanned() || health_.is_present()) trace::mark(trace::Category::scan, "scan started");
    it.measured.emplace(trace::Interval{trace::Category::scan, "full"});
  } else {
    it.measured.emplace(trace::Interval{trace::Category::scan, "check"});
  }
  it.runner.emplace(context_.loop, context_.pools, context_.storage,
                    std::make_shared<library::Walk>(context_.storage, context_.index, root_, depth), it.starts,
                    WalkRunner::Listeners{.leaves = depth == Depth::everything ? context_.leaves : nullptr,
                                          .finished = [this, &it, depth] { finish(it, depth); }});
}

void RootScanner::finish(Track& it, Depth depth) {
  const library::Walk::Outcome outcome = it.runner->outcome();
  const std::vector<storage::Path> starts = std::exchange(it.starts, {});
  const bool full = depth == Depth::everything && starts.front() == root_;
  it.runner.reset();
  it.measured->end();
  report(depth, full, outcome, Clock::now() - it.began);
  std::erase_if(mount_tracks_, [](const auto& each) { return !each.second.runner; });

  const std::shared_ptr<const storage::Mount> mount = context_.storage.mount_at(root_);
  auto retry = health_.scanned(outcome, full, context_.index.has_content(root_), *mount);
  if (!retry && !full && depth == Depth::everything) retry = health_.scanned_below(starts, outcome, *mount);
  if (retry) retry_timer_.after(*retry);
  if (depth == Depth::additions) rest_timer_.after(std::min<Duration>(rest_for_each_entry * outcome.entries, max_rest));
  start_timer_.after(merge_delay);
  for (const storage::Path& folder : starts) context_.scanned(folder, outcome.changed > 0);
}

void RootScanner::report(Depth depth, bool full, const library::Walk::Outcome& outcome, Duration took) {
  const bool present = outcome.root == library::Walk::Root::present;
  // Waiting for a root to come back, and looks that find nothing, would fill the trace.
  const bool idle_look = full ? !present && health_.is_scanned() : depth == Depth::additions && outcome.changed == 0;
  if (idle_look) return;
  context_.tracer.write(trace::Scan{full ? "full" : "check", to_ms(took), static_cast<std::int64_t>(outcome.changed)});
  if (!full || !present || outcome.changed == 0) return;
  const library::Index::Totals totals = context_.index.totals(root_);
  spdlog::info("scanned {} in {:.1f} s: {} series, {} chapter{}", printable(health_.title()), to_seconds(took),
               totals.series, totals.chapters, totals.chapters == 1 ? "" : "s");
}

}  // namespace pagewarm::scan
