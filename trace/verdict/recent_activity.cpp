#include "trace/verdict/recent_activity.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <tuple>
#include <utility>

#include "trace/verdict/findings.h"

namespace pagewarm::verdict {
namespace {

constexpr std::size_t max_remembered = 16384;

/// Bounds the work for one load, however crowded the trace.
constexpr std::ptrdiff_t max_looked_at = 64;

/// Lines are stamped when the daemon gets to them, which is a little after the fact.
constexpr std::int64_t stamp_slack_ms = 100;

/// How long before a request an open may still be about it: of a page, and of an archive that stays open.
constexpr std::int64_t page_open_ms = 1000, archive_open_ms = 30'000;

/// A request returns to the loop about this often, and waits out the usual lag each time.
constexpr float loop_turns_per_load = 5;

template <class Entry>
void remember(std::deque<Entry>& entries, const Entry& entry) {
  entries.push_back(entry);
  if (entries.size() > max_remembered) entries.pop_front();
}

template <class Entry>
auto first_from(const std::deque<Entry>& entries, std::int64_t t) {
  return std::ranges::lower_bound(entries, t, {}, &Entry::start);
}

/// Up to `each_side` that start before `t`, and as many that do not.
auto nearest(auto& entries, std::int64_t t, std::ptrdiff_t each_side) {
  const auto next = entries.begin() + (first_from(entries, t) - entries.cbegin());
  return std::ranges::subrange(next - std::min(each_side, next - entries.begin()),
                               next + std::min(each_side, entries.end() - next));
}

/// Those that start from `from` to `to`.
template <class Entry>
auto starting_in(const std::deque<Entry>& entries, std::int64_t from, std::int64_t to) {
  const auto first = first_from(entries, from);
  auto last = first;
  while (last != entries.end() && last->start <= to && last - first < max_looked_at) ++last;
  return std::ranges::subrange(first, last);
}

}  // namespace

void RecentActivity::scanned(const Record& scan) {
  if (!scans_.empty() && scan.start <= scans_.back().end) {
    scans_.back().end = std::max(scans_.back().end, scan.end());
    return;
  }
  remember(scans_, {scan.start, scan.end(), true});
}

void RecentActivity::lagged(std::int64_t t, const Lag& lag) { remember(lags_, {t, t, lag}); }

void RecentActivity::opened(std::int64_t t, const Opened& opened) { remember(opens_, {t, t, opened}); }

void RecentActivity::sampled(const Record& read, bool woke_disks) {
  const ServerTimes& times = std::get<Read>(read.what).times;
  remember(samples_, {read.start, read.end(), {woke_disks ? 0 : times[Phase::stat] + times[Phase::open], woke_disks}});
}

void RecentActivity::neighbour_read(const Record& read, IdleBefore idle) {
  remember(neighbour_reads_, {read.start, read.end(), idle});
}

void RecentActivity::woke_unnoticed(const Record& wake_up) {
  remember(hidden_wake_ups_, {wake_up.start, wake_up.end(), true});
}

bool RecentActivity::in_scan(const Record& load) const {
  const auto scanning_at = [&](std::int64_t t) {
    if (scans_.empty() || t > scans_.back().end) return false;
    const auto later = first_from(scans_, t + 1);
    return later != scans_.begin() && t <= later[-1].end;
  };
  return scanning_at(load.start) || scanning_at(std::midpoint(load.start, load.end()));
}

float RecentActivity::lag_during(const Record& load) const {
  if (lags_.empty() || lags_.back().start < load.start - stamp_slack_ms) return 0;
  float worst = 0, typical = 0;
  for (const auto& lag :
       starting_in(lags_, load.start - stamp_slack_ms, load.end() + Lag::period_ms + stamp_slack_ms)) {
    worst = std::max(worst, lag.what.worst);
    typical = std::max(typical, lag.what.typical);
  }
  return worst + typical * loop_turns_per_load;
}

bool RecentActivity::overlaps_an_open(const Record& request) const {
  return !starting_in(opens_, request.start - 1, request.end() + 1).empty();
}

Cache RecentActivity::cache_during(const Record& request) const {
  const auto cache_of_open = [](const auto& open) { return open.what.warmed ? Cache::warm : Cache::cold; };
  const auto during = starting_in(opens_, request.start - stamp_slack_ms, request.end() + stamp_slack_ms);
  if (!during.empty()) {
    return std::ranges::all_of(during, [](const auto& open) { return open.what.warmed; }) ? Cache::warm : Cache::cold;
  }
  if (during.begin() == opens_.begin()) return Cache::unknown;
  const auto& earlier = during.begin()[-1];
  const std::int64_t reach = earlier.what.archive ? archive_open_ms : page_open_ms;
  return request.start - earlier.start <= reach ? cache_of_open(earlier) : Cache::unknown;
}

std::optional<RecentActivity::StorageTimes> RecentActivity::storage_around(const Record& request) const {
  Rate awake, waking;
  StorageTimes times;
  for (const auto& sample : nearest(samples_, request.start, 3)) {
    const float ms = static_cast<float>(sample.end - sample.start) - sample.what.lookup_ms;
    (sample.what.woke_disks ? waking : awake).add(true, ms);
    if (sample.start <= request.end() && sample.end >= request.start) times.read_ms = std::max(times.read_ms, ms);
    // The longest, since the kernel remembers a lookup for some seconds, and then that one shows nothing.
    times.lookup_ms = std::max(times.lookup_ms, sample.what.lookup_ms);
  }
  if (awake.all + waking.all == 0) return std::nullopt;
  times.read_ms = std::max(times.read_ms, static_cast<float>((awake.all > 0 ? awake : waking).mean_hit_ms()));
  return times;
}

RecentActivity::NeighbourWait RecentActivity::neighbour_wait_during(const Record& request) {
  NeighbourWait wait;
  IdleBefore* longest = nullptr;
  std::int64_t counted_to = request.start, longest_ms = 0;
  // Also a few that began earlier: a service with one thread keeps every request waiting for them.
  for (auto& read : nearest(neighbour_reads_, request.start, max_looked_at / 2)) {
    const std::int64_t end = std::min(read.end, request.end()), ms = end - std::max(read.start, request.start);
    if (ms <= 0) continue;
    wait.ms += clamp_ms(static_cast<double>(end - std::max(read.start, counted_to)));
    counted_to = std::max(counted_to, end);
    if (ms > longest_ms) std::tie(longest_ms, longest) = std::pair(ms, &read.what);
  }
  if (longest == nullptr) return wait;
  wait.idle = *longest;
  longest->queued = longest->length != Idle::none;
  return wait;
}

bool RecentActivity::in_hidden_wake_up(const Record& read) const {
  return std::ranges::any_of(nearest(hidden_wake_ups_, read.start, 1), [&](const auto& wake_up) {
    return wake_up.start < read.end() && read.start < wake_up.end;
  });
}

bool RecentActivity::storage_answered_during(const Record& request) const {
  const std::int64_t middle = std::midpoint(request.start, request.end());
  return std::ranges::any_of(starting_in(samples_, request.start, middle),
                             [&](const auto& sample) { return sample.end <= middle; });
}

}  // namespace pagewarm::verdict
