#include "trace/verdict/correlator.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pagewarm::verdict {
namespace {

/// Longer than a browser holds its timings back, and than the usual time between probes.
constexpr std::int64_t window_ms = 65'000;
constexpr std::size_t max_waiting = 65536;
constexpr std::size_t hash_slots = 16384;
constexpr int max_join_candidates = 64;

/// All of a load that took the server `ms`. The browser, if it reported, adds only what the server did not see.
LoadTimes load_times(const ServerTimes& server, float ms, const BrowserTiming* browser) {
  LoadTimes times;
  std::ranges::copy(server.values, times.values.begin());
  // What no phase accounts for passed while the body was on its way, from the service or to the client.
  const bool service_was_slower = server[Phase::upstream] > server[Phase::net_wait];
  times[service_was_slower ? Phase::upstream : Phase::net_wait] += clamp_ms(ms - server.sum());
  if (browser == nullptr) return times;

  times[Phase::queue] = browser->queue;
  times[Phase::connect] = browser->connect;
  const float unseen = clamp_ms(browser->total - browser->queue - browser->connect - ms);
  const float until_first_byte = server.sum() - server[Phase::read_rest] - server[Phase::net_wait];
  times[Phase::ttfb] = std::min(clamp_ms(browser->ttfb - until_first_byte), unseen);
  times[Phase::download] = unseen - times[Phase::ttfb];
  return times;
}

/// Lower is likelier. Time decides, but where two readers load one page, the timings themselves tell whose is whose.
std::int64_t mismatch(const Record& page, std::int64_t t, const BrowserTiming& timing) {
  const ServerTimes& times = std::get<Read>(page.what).times;
  const bool other_lookup =
      timing.server >= 0 && std::abs(times[Phase::access] + times[Phase::stat] - timing.server) > 0.11F;
  const bool too_quick = timing.total < page.ms / 2;
  return std::abs(t - page.end()) + (other_lookup ? 5000 : 0) + (too_quick ? 5000 : 0);
}

}  // namespace

Correlator::Correlator(float slow_ms, std::function<void(const Load&)> settled)
    : slow_ms_(slow_ms), settled_(std::move(settled)), latest_by_hash_(hash_slots) {}

void Correlator::add(const Record& record) {
  while (!window_.empty() &&
         (window_.front().record.end() + window_ms < record.start || window_.size() >= max_waiting)) {
    settle_oldest();
  }
  std::visit([&](const auto& what) { take(record, what); }, record.what);
}

Findings Correlator::finish() {
  while (!window_.empty()) settle_oldest();
  findings_.kept_awake = idle_tracker_.kept_awake();
  return findings_;
}

void Correlator::take(const Record& record, const Read& read) {
  if (read.is_sample() && (read.failed || record.ms == 0)) {
    ++(read.failed ? findings_.failed_probes : findings_.idle_batches);
    return;
  }
  Waiting& waiting = window_.emplace_back(Waiting{.record = record, .idle = idle_tracker_.read(record, read)});
  if (read.kind == Read::Kind::page) {
    waiting.same_hash = std::exchange(latest_by_hash_[read.path % hash_slots], oldest_ + window_.size() - 1);
  }
  if (read.files > 0 || read.kind == Read::Kind::probe) {
    usual_file_ms_ = usual_file_ms_ == 0 ? record.ms : std::min(record.ms, std::lerp(usual_file_ms_, record.ms, 0.1F));
  }
  if (read.is_sample() && read.cache != Cache::warm) {
    const bool after_idle = waiting.idle.length != Idle::none && !waiting.idle.guessed;
    activity_.sampled(waiting.record, after_idle && waiting.record.ms >= min_spin_up_ms);
  }
}

// Every timing has a request, but not every request a timing, so it is the timing that chooses.
void Correlator::take(const Record& record, const BrowserTiming& timing) {
  const std::int64_t t = record.start - BrowserTiming::delay_ms;
  std::uint64_t* best = nullptr;
  std::int64_t least = window_ms;
  std::uint64_t* link = &latest_by_hash_[timing.path % hash_slots];
  for (int tries = 0; *link >= oldest_ && tries < max_join_candidates; ++tries) {
    Waiting& page = window_[*link - oldest_];
    const bool same_path = std::get<Read>(page.record.what).path == timing.path;
    if (const std::int64_t distance = same_path ? mismatch(page.record, t, timing) : least; distance < least) {
      least = distance;
      best = link;
    }
    link = &page.same_hash;
  }
  if (best == nullptr) return;
  Waiting& page = window_[*best - oldest_];
  page.browser = timing;
  *best = page.same_hash;
}

void Correlator::take(const Record& record, const Opened& opened) {
  idle_tracker_.opened(record.start);
  activity_.opened(record.start, opened);
  findings_.warmed.add(opened.warmed, 0);
}

void Correlator::take(const Record& record, const Scanning& scan) {
  idle_tracker_.scanned(record);
  activity_.scanned(record);
  findings_.foreign_scans.add(scan.foreign, record.ms);
}

void Correlator::take(const Record& record, const Lag& lag) {
  activity_.lagged(record.start, lag);
  findings_.worst_lag_ms = std::max(findings_.worst_lag_ms, lag.worst);
}

void Correlator::take(const Record& record, const TraceStarted& /*started*/) {
  idle_tracker_.trace_started(record.start);
}

void Correlator::settle_oldest() {
  const Waiting& waiting = window_.front();
  const Read& read = std::get<Read>(waiting.record.what);
  if (read.kind == Read::Kind::page ||
      (read.kind == Read::Kind::proxied_call && activity_.overlaps_an_open(waiting.record))) {
    settle_page(waiting);
  } else if (read.is_sample()) {
    settle_sample(waiting);
  } else if (waiting.record.ms >= min_spin_up_ms) {
    findings_.waking_calls.add(waiting.idle.length == Idle::long_enough && !waiting.idle.guessed, waiting.record.ms);
  }
  window_.pop_front();
  ++oldest_;
}

Load Correlator::load_of(const Waiting& waiting) const {
  const Record& record = waiting.record;
  const Read& read = std::get<Read>(record.what);
  Load load{.origin = record.origin,
            .start = record.start,
            .path = read.path,
            .ms = waiting.browser ? std::max(record.ms, waiting.browser->total) : record.ms,
            .idle = waiting.idle,
            .in_scan = activity_.in_scan(record),
            .lag_ms = activity_.lag_during(record)};
  load.slow = load.ms >= slow_ms_;
  if (load.slow) load.times = load_times(read.times, record.ms, waiting.browser ? &*waiting.browser : nullptr);
  return load;
}

void Correlator::settle_sample(Waiting sample) {
  Read& read = std::get<Read>(sample.record.what);
  // Averaged over a chapter, a spin-up all but vanishes. It shows as what the batch took beyond the usual.
  const float excess_ms = (sample.record.ms - usual_file_ms_) * static_cast<float>(read.files);
  if (sample.idle.length == Idle::long_enough && excess_ms >= 2 * min_spin_up_ms &&
      3 * usual_file_ms_ <= std::min(sample.record.ms, slow_ms_)) {
    sample.record.ms = read.times[Phase::first_read] = excess_ms;
  }
  Load load = load_of(sample);
  load.lag_ms = 0;  // A worker does the read, and a blocked loop does not hold it up.
  count(load, findings_.samples);
  if (read.kind == Read::Kind::probe) findings_.probes.add(load.slow, load.ms);
  if (read.kind == Read::Kind::batch) findings_.batches.add(load.slow, load.ms);
  if (read.kind == Read::Kind::neighbour) findings_.cold_loads.add(load.slow, load.ms);
  if (load.waking_ms() > 0) findings_.note_waking_idle(load.idle.seconds);
}

void Correlator::settle_page(const Waiting& page) {
  const Read& read = std::get<Read>(page.record.what);
  Load load = load_of(page);
  if (2 * load.times[Phase::upstream] > load.ms) look_behind_proxy(page.record, load);
  count(load, findings_.loads);
  if (read.failed) ++findings_.failed_loads;
  if (read.cache != Cache::unknown) findings_.warmed.add(read.cache == Cache::warm, 0);
  if (read.cache == Cache::cold) findings_.cold_loads.add(load.slow, load.ms);
  if (load.waking_ms() > 0) findings_.note_waking_idle(load.idle.seconds);
  settled_(load);
}

void Correlator::look_behind_proxy(const Record& request, Load& load) {
  const Cache cache = activity_.cache_during(request);
  const std::optional<float> storage_ms = activity_.storage_ms_around(request);
  const bool storage_slow = storage_ms && 2 * *storage_ms >= std::min(slow_ms_, load.times[Phase::upstream]);
  findings_.proxied.add(cache == Cache::warm || (storage_ms && (cache == Cache::cold || !storage_slow)), load.ms);
  if (cache == Cache::cold && storage_slow) std::swap(load.times[Phase::upstream], load.times[Phase::cold_upstream]);
  // After an idle period it takes a cold file to suspect the disks. At other times every long wait counts, so that a
  // service that is often slow is not mistaken for them.
  load.service_may_be_waking =
      load.idle.length == Idle::none || (cache == Cache::cold && !activity_.storage_answered_during(request));
}

}  // namespace pagewarm::verdict
