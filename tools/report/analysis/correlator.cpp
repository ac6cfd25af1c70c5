#include "tools/report/analysis/correlator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tools/report/analysis/split.h"

namespace pagewarm::report {
namespace {

/// Longer than a browser holds its timings back, and than the usual time between probes.
constexpr std::int64_t window_ms = 65'000;
constexpr std::size_t max_waiting = 65536;
constexpr std::size_t hash_slots = 16384;
constexpr int max_join_candidates = 64;

/// Lower is likelier. Time decides, but where two readers load one page, the timings themselves tell whose is whose.
std::int64_t mismatch(const Moment& page, std::int64_t t, const BrowserTiming& timing) {
  const ServerTimes& times = std::get<Read>(page.what).times;
  const bool other_lookup =
      timing.server >= 0 && std::abs(times[Phase::access] + times[Phase::stat] - timing.server) > 0.11F;
  const bool too_quick = timing.total < page.ms / 2;
  return std::abs(t - page.end()) + (other_lookup ? 5000 : 0) + (too_quick ? 5000 : 0);
}

}  // namespace

Correlator::Correlator(float slow_ms, std::function<void(const Load&)> settled)
    : slow_ms_(slow_ms), settled_(std::move(settled)), latest_by_hash_(hash_slots) {}

void Correlator::add(const Moment& moment) {
  while (!window_.empty() &&
         (window_.front().moment.end() + window_ms < moment.start || window_.size() >= max_waiting)) {
    settle_oldest();
  }
  std::visit([&](const auto& what) { take(moment, what); }, moment.what);
}

Findings Correlator::finish() {
  while (!window_.empty()) settle_oldest();
  findings_.kept_awake = quiet_.kept_awake();
  return findings_;
}

void Correlator::take(const Moment& moment, const Read& read) {
  if (read.is_sample() && (read.failed || moment.ms == 0)) {
    ++(read.failed ? findings_.failed_probes : findings_.idle_batches);
    return;
  }
  Waiting& waiting = window_.emplace_back(Waiting{.moment = moment, .quiet = quiet_.read(moment, read)});
  if (read.kind == Read::Kind::page) {
    waiting.same_hash = std::exchange(latest_by_hash_[read.path % hash_slots], oldest_ + window_.size() - 1);
  }
  if (read.files > 0 || read.kind == Read::Kind::probe) {
    usual_file_ms_ = usual_file_ms_ == 0 ? moment.ms : std::min(moment.ms, std::lerp(usual_file_ms_, moment.ms, 0.1F));
  }
  if (read.is_sample() && read.cache != Cache::warm) {
    const bool after_quiet = waiting.quiet.length != Quiet::Length::none && !waiting.quiet.guessed;
    surroundings_.sampled(waiting.moment, after_quiet && waiting.moment.ms >= Quiet::wake_ms);
  }
}

// Every timing has a request, but not every request a timing, so it is the timing that chooses.
void Correlator::take(const Moment& moment, const BrowserTiming& timing) {
  const std::int64_t t = moment.start - BrowserTiming::delay_ms;
  std::uint64_t* best = nullptr;
  std::int64_t least = window_ms;
  std::uint64_t* link = &latest_by_hash_[timing.path % hash_slots];
  for (int tries = 0; *link >= oldest_ && tries < max_join_candidates; ++tries) {
    Waiting& page = window_[*link - oldest_];
    const bool same_path = std::get<Read>(page.moment.what).path == timing.path;
    if (const std::int64_t distance = same_path ? mismatch(page.moment, t, timing) : least; distance < least) {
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

void Correlator::take(const Moment& moment, const Opened& opened) {
  quiet_.opened(moment.start);
  surroundings_.opened(moment.start, opened);
  findings_.warmed.add(opened.warmed, 0);
}

void Correlator::take(const Moment& moment, const Scanning& scan) {
  quiet_.scanned(moment);
  surroundings_.scanned(moment);
  findings_.foreign_scans.add(scan.foreign, moment.ms);
}

void Correlator::take(const Moment& moment, const Lag& lag) {
  surroundings_.lagged(moment.start, lag);
  findings_.worst_lag_ms = std::max(findings_.worst_lag_ms, lag.worst);
}

void Correlator::take(const Moment& moment, const TraceStarted& /*started*/) { quiet_.trace_started(moment.start); }

void Correlator::settle_oldest() {
  const Waiting& waiting = window_.front();
  const Read& read = std::get<Read>(waiting.moment.what);
  if (read.kind == Read::Kind::page ||
      (read.kind == Read::Kind::proxied_call && surroundings_.overlaps_an_open(waiting.moment))) {
    settle_page(waiting);
  } else if (read.is_sample()) {
    settle_sample(waiting);
  } else if (waiting.moment.ms >= Quiet::wake_ms) {
    findings_.waking_calls.add(waiting.quiet.length == Quiet::Length::long_enough && !waiting.quiet.guessed,
                               waiting.moment.ms);
  }
  window_.pop_front();
  ++oldest_;
}

Load Correlator::load_of(const Waiting& waiting) const {
  const Moment& moment = waiting.moment;
  const Read& read = std::get<Read>(moment.what);
  Load load{.origin = moment.origin,
            .start = moment.start,
            .path = read.path,
            .ms = waiting.browser ? std::max(moment.ms, waiting.browser->total) : moment.ms,
            .quiet = waiting.quiet,
            .in_scan = surroundings_.in_scan(moment),
            .lag_ms = surroundings_.lag_during(moment)};
  load.slow = load.ms >= slow_ms_;
  if (load.slow) load.times = split(read.times, moment.ms, waiting.browser ? &*waiting.browser : nullptr);
  return load;
}

void Correlator::settle_sample(Waiting sample) {
  Read& read = std::get<Read>(sample.moment.what);
  // Averaged over a chapter, a spin-up all but vanishes. It shows as what the batch took beyond the usual.
  const float excess_ms = (sample.moment.ms - usual_file_ms_) * static_cast<float>(read.files);
  if (sample.quiet.length == Quiet::Length::long_enough && excess_ms >= 2 * Quiet::wake_ms &&
      3 * usual_file_ms_ <= std::min(sample.moment.ms, slow_ms_)) {
    sample.moment.ms = read.times[Phase::first_read] = excess_ms;
  }
  Load load = load_of(sample);
  load.lag_ms = 0;  // A worker does the read, and a blocked loop does not hold it up.
  count(load, findings_.samples);
  if (read.kind == Read::Kind::probe) findings_.probes.add(load.slow, load.ms);
  if (read.kind == Read::Kind::batch) findings_.batches.add(load.slow, load.ms);
  if (read.kind == Read::Kind::neighbour) findings_.cold_loads.add(load.slow, load.ms);
  if (load.waking_ms() > 0) findings_.note_waking_quiet(load.quiet.seconds);
}

void Correlator::settle_page(const Waiting& page) {
  const Read& read = std::get<Read>(page.moment.what);
  Load load = load_of(page);
  if (2 * load.times[Phase::upstream] > load.ms) look_behind_proxy(page.moment, load);
  count(load, findings_.loads);
  if (read.failed) ++findings_.failed_loads;
  if (read.cache != Cache::unknown) findings_.warmed.add(read.cache == Cache::warm, 0);
  if (read.cache == Cache::cold) findings_.cold_loads.add(load.slow, load.ms);
  if (load.waking_ms() > 0) findings_.note_waking_quiet(load.quiet.seconds);
  settled_(load);
}

void Correlator::look_behind_proxy(const Moment& request, Load& load) {
  const Cache cache = surroundings_.cache_during(request);
  const std::optional<float> storage_ms = surroundings_.storage_ms_around(request);
  const bool storage_slow = storage_ms && 2 * *storage_ms >= std::min(slow_ms_, load.times[Phase::upstream]);
  findings_.proxied.add(cache == Cache::warm || (storage_ms && (cache == Cache::cold || !storage_slow)), load.ms);
  if (cache == Cache::cold && storage_slow) std::swap(load.times[Phase::upstream], load.times[Phase::cold_upstream]);
  // After a quiet it takes a cold file to suspect the disks. At other times every long wait counts, so that a service
  // that is often slow is not mistaken for them.
  load.service_may_be_waking = load.quiet.length == Quiet::Length::none ||
                               (cache == Cache::cold && !surroundings_.storage_answered_during(request));
}

}  // namespace pagewarm::report
