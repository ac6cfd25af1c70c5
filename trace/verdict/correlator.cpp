#include "trace/verdict/correlator.h"

#include <algorithm>
#include <cmath>
#include <ranges>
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
  const bool is_error = read.failure == Failure::error;
  note_outcome(record, read);
  if (read.is_sample() && read.kind != Read::Kind::neighbour && (is_error || record.ms == 0)) {
    ++(!is_error                        ? findings_.idle_batches
       : read.kind == Read::Kind::probe ? findings_.failed_probes
                                        : findings_.failed_batches);
    return;
  }
  if (read.kind == Read::Kind::proxied_call && is_error) ++findings_.failed_calls;
  if (read.kind == Read::Kind::page && read.failure != Failure::none) {
    ++(is_error ? findings_.failed_loads : findings_.refused_loads);
  }
  if (read.failure != Failure::none && record.ms < slow_ms_) {
    findings_.quick_failures += read.kind == Read::Kind::page ? 1 : 0;
    return;
  }
  Waiting& waiting = window_.emplace_back(Waiting{.record = record, .idle = idle_tracker_.read(record, read)});
  if (read.kind == Read::Kind::page || read.kind == Read::Kind::neighbour) take_over_wake_up(waiting);
  if (read.kind == Read::Kind::page) {
    waiting.same_hash = std::exchange(latest_by_hash_[read.path % hash_slots], oldest_ + window_.size() - 1);
  }
  if (read.files > 0 || read.kind == Read::Kind::probe) {
    usual_file_ms_ = usual_file_ms_ == 0 ? record.ms : std::min(record.ms, std::lerp(usual_file_ms_, record.ms, 0.1F));
  }
  if (read.is_sample() && read.cache != Cache::warm) take_sample(waiting);
}

void Correlator::note_outcome(const Record& record, const Read& read) {
  const bool is_page = read.kind == Read::Kind::page, is_batch = read.kind == Read::Kind::batch;
  if (read.failure == Failure::none) {
    if (is_page || (read.is_sample() && record.ms > 0)) findings_.failures.add_clear(record.start, 1);
  } else if (is_page || (read.failure == Failure::error && (is_batch || read.kind == Read::Kind::proxied_call))) {
    findings_.failures.add(true, record.start, record.end());
  }
}

// A wake-up counts once, and as the wait of whoever waited for it, even if our own read began it a moment sooner.
void Correlator::take_over_wake_up(Waiting& reader) {
  if (reader.idle.length == Idle::none || reader.record.ms < min_spin_up_ms) return;
  for (Waiting& earlier : window_ | std::views::reverse | std::views::drop(1) | std::views::take(max_join_candidates)) {
    const Record& record = earlier.record;
    if (record.end() <= reader.record.start || record.ms < min_spin_up_ms || earlier.idle.queued) continue;
    if (!Read::is_own(std::get<Read>(record.what).kind) || record.ms > 2 * reader.record.ms) continue;
    reader.idle.queued = false;
    earlier.idle = reader.idle;
    earlier.idle.queued = true;
  }
}

void Correlator::take_sample(Waiting& sample) {
  constexpr std::int64_t lately_ms = 10'000;
  Record& record = sample.record;
  Read& read = std::get<Read>(record.what);
  if (5 * read.times[Phase::first_read] >= slow_ms_) last_sluggish_ = record.start;
  if (read.kind != Read::Kind::neighbour) {
    const bool after_idle = sample.idle.length > Idle::moment && !sample.idle.guessed;
    return activity_.sampled(record, after_idle && record.ms >= min_spin_up_ms);
  }
  // A program may read on at its client's pace, so the rest of its time is the storage's only while that is sluggish.
  if (last_sluggish_ < record.start - lately_ms) record.ms -= std::exchange(read.times[Phase::read_rest], 0);
  activity_.neighbour_read(record, sample.idle);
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
  // The read that follows a cold open knows more of the idle period before it.
  if (opened.warmed || !opened.timed) idle_tracker_.opened(record.start);
  if (opened.warmed && opened.timed) findings_.neighbours.add(false, 0);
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

void Correlator::take(const Record& /*record*/, const Pace& pace) {
  findings_.quickest_page_ms = std::min(findings_.quickest_page_ms, pace.page_ms);
}

void Correlator::take(const Record& record, const Omitted& omitted) {
  findings_.failures.add_clear(record.start, omitted.loads);
  findings_.loads.add_quick(omitted.loads);
  findings_.samples.add_quick(omitted.batches);
  findings_.batches.all += omitted.batches;
  findings_.neighbours.all += omitted.reads;
}

void Correlator::take(const Record& record, const HiddenWakeUp& /*wake_up*/) { activity_.woke_unnoticed(record); }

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
            .kind = read.kind,
            .start = record.start,
            .path = read.path,
            .ms = waiting.browser ? std::max(record.ms, waiting.browser->total) : record.ms,
            .failed = read.failure == Failure::error,
            .idle = waiting.idle,
            .in_scan = activity_.in_scan(record),
            .lag_ms = activity_.lag_during(record)};
  load.slow = load.ms >= slow_ms_;
  if (load.slow) load.times = load_times(read.times, record.ms, waiting.browser ? &*waiting.browser : nullptr);
  return load;
}

void Correlator::settle_sample(Waiting sample) {
  Read& read = std::get<Read>(sample.record.what);
  if (read.kind == Read::Kind::batch && activity_.in_hidden_wake_up(sample.record)) {
    ++findings_.idle_batches;
    return;
  }
  // Averaged over a chapter, a spin-up all but vanishes. It shows as what the batch took beyond the usual.
  const float excess_ms = (sample.record.ms - usual_file_ms_) * static_cast<float>(read.files);
  if (sample.idle.length == Idle::long_enough && excess_ms >= 2 * min_spin_up_ms &&
      3 * usual_file_ms_ <= std::min(sample.record.ms, slow_ms_)) {
    sample.record.ms = read.times[Phase::first_read] = excess_ms;
  }
  Load load = load_of(sample);
  load.lag_ms = 0;  // A worker does the read, and a blocked loop does not hold it up.
  if (read.kind != Read::Kind::neighbour || load.start >= counted_until_) count(load, findings_.samples);
  // A batch is timed by its first read, which a slow link hardly lengthens.
  if (load.slow || read.kind != Read::Kind::batch)
    findings_.slow_storage.add(load.slow, load.start, sample.record.end());
  if (read.kind == Read::Kind::probe) findings_.probes.add(load.slow, load.ms);
  if (read.kind == Read::Kind::batch) findings_.batches.add(load.slow, load.ms);
  if (read.kind == Read::Kind::neighbour) {
    findings_.cold_loads.add(load.slow, load.ms);
    findings_.neighbours.add(load.slow, load.ms);
  }
  settled_(load);
}

void Correlator::settle_page(const Waiting& page) {
  const Read& read = std::get<Read>(page.record.what);
  Load load = load_of(page);
  if (2 * load.times[Phase::upstream] > load.ms) look_behind_proxy(page.record, load);
  count(load, findings_.loads);
  findings_.slow_loads.add(load.slow, load.start, page.record.end());
  if (load.slow || read.cache == Cache::cold) findings_.slow_storage.add(load.slow, load.start, page.record.end());
  if (read.cache != Cache::unknown) findings_.warmed.add(read.cache == Cache::warm, 0);
  if (read.cache == Cache::cold) findings_.cold_loads.add(load.slow, load.ms);
  settled_(load);
}

void Correlator::look_behind_proxy(const Record& request, Load& load) {
  const Cache cache = activity_.cache_during(request);
  const auto storage = activity_.storage_around(request);
  const RecentActivity::NeighbourWait reading = activity_.neighbour_wait_during(request);
  float& unexplained = load.times[Phase::upstream];
  const auto explain = [&](Phase phase, float ms) {
    load.times[phase] += ms;
    unexplained -= ms;
  };

  // Where nothing says whether the file was cold, the storage must be slow enough to explain it.
  const float telling_ms = (cache == Cache::cold ? std::min(slow_ms_, unexplained) : unexplained) / 2;
  const bool storage_slow = storage && storage->read_ms >= telling_ms;
  findings_.proxied.add(reading.ms > 0 || cache == Cache::warm || (storage && (cache == Cache::cold || !storage_slow)),
                        load.ms);
  // Part of a read goes unseen: the open, and whatever a program reads from a file that it keeps open.
  const bool is_all_storage = (storage_slow && cache != Cache::warm) || 3 * reading.ms >= unexplained;
  explain(Phase::cold_upstream, is_all_storage ? unexplained : reading.ms);

  // A program's lookups cannot be seen, warm file or cold, but they take as long as ours.
  if (storage && unexplained > 0 && 2 * storage->lookup_ms >= std::max(slow_ms_, unexplained / 2)) {
    explain(Phase::open, unexplained);
    ++findings_.inferred_lookups;
  }
  if (reading.ms > 0) counted_until_ = std::max(counted_until_, request.end());
  if (is_all_storage && (reading.idle.measured || (load.idle.guessed && reading.ms > 0))) load.idle = reading.idle;
  // After an idle period it takes a cold file to suspect the disks. At other times every long wait counts, so that a
  // service that is often slow is not mistaken for them.
  load.service_may_be_waking = load.idle.length == Idle::none ||
                               (cache == Cache::cold && reading.ms == 0 && !activity_.storage_answered_during(request));
}

}  // namespace pagewarm::verdict
