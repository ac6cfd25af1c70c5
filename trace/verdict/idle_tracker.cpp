#include "trace/verdict/idle_tracker.h"

#include <algorithm>

namespace pagewarm::verdict {
namespace {

constexpr float moment_s = 5, brief_idle_s = 25, long_idle_s = 120;

/// The first requests after an idle period may be answered from a cache, and leave the waking to one a little later.
constexpr std::int64_t episode_ms = 5000;

/// The shortest standby timer that NAS boxes commonly offer.
constexpr std::int64_t usual_timer_ms = 600'000;

float in_seconds(std::int64_t ms) { return static_cast<float>(ms) / 1000; }

}  // namespace

void IdleTracker::trace_started(std::int64_t t) {
  if (last_use_ && probed_through(*last_use_)) probed_through_a_pause_ = true;
  last_use_ = last_reader_ = std::max(t, last_use_.value_or(t));
  silence_ = 0;
  just_started_ = true;
  probed_ = false;
}

std::int64_t IdleTracker::use(std::int64_t start, std::int64_t end) {
  const std::int64_t gap = std::max<std::int64_t>(start - last_use_.value_or(start), 0);
  last_use_ = std::max(end, last_use_.value_or(end));
  if (!last_reader_) last_reader_ = start;
  silence_ = std::max(silence_, gap);
  if (gap >= usual_timer_ms) ever_silent_ = true;
  return gap;
}

void IdleTracker::scanned(const Record& scan) { use(scan.start, scan.end()); }

void IdleTracker::opened(std::int64_t t) { reader_used(t, t, -1); }

bool IdleTracker::probed_through(std::int64_t until) const {
  return probed_ && until - *last_reader_ >= usual_timer_ms && silence_ < usual_timer_ms;
}

bool IdleTracker::kept_awake() const {
  if (!first_probe_) return false;
  const bool never_rested = !ever_silent_ && *last_use_ - *first_probe_ >= usual_timer_ms;
  return never_rested || probed_through_a_pause_ || probed_through(*last_use_);
}

void IdleTracker::begin_episode(std::int64_t start, float idle_s, std::int64_t gap_ms, bool brief_counts) {
  const bool measured = idle_s >= 0;
  const float seconds = measured ? idle_s : in_seconds(gap_ms);
  if (seconds < long_idle_s && (!brief_counts || seconds < (measured ? moment_s : brief_idle_s))) return;
  const Idle length = seconds >= long_idle_s ? Idle::long_enough : seconds >= brief_idle_s ? Idle::brief : Idle::moment;
  episode_ = {.before = {length, seconds, measured}, .until = start + episode_ms};
}

void IdleTracker::reader_used(std::int64_t start, std::int64_t end, float idle_s) {
  use(start, end);
  if (probed_through(start)) probed_through_a_pause_ = true;
  if (idle_s >= 0 && episode_.before.guessed) episode_ = {};
  // A lone probe or scan does not end the idle period: it may have been answered from a cache, or by another disk.
  if (just_started_ && idle_s < 0 && in_seconds(silence_) < long_idle_s && !probed_) {
    episode_ = {.before = {.length = Idle::long_enough, .guessed = true}, .until = start + episode_ms};
  } else if (start >= episode_.until || (idle_s >= 0 && !episode_.before.measured)) {
    begin_episode(start, idle_s, silence_, !probed_);
  }
  last_reader_ = std::max(end, *last_reader_);
  silence_ = 0;
  just_started_ = probed_ = false;
}

IdleBefore IdleTracker::read(const Record& record, const Read& read) {
  if (read.cache == Cache::warm) return {};
  const bool is_call = read.kind == Read::Kind::call || read.kind == Read::Kind::proxied_call;
  if (read.kind == Read::Kind::probe) {
    const std::int64_t gap = use(record.start, record.end());
    if (record.start >= episode_.until) begin_episode(record.start, read.idle_s, gap, false);
    probed_ = true;
    if (!first_probe_) first_probe_ = record.start;
  } else if (!is_call || record.ms >= min_spin_up_ms) {
    // A quick call is taken for one that never touched the storage.
    reader_used(record.start, record.end(), read.idle_s);
  }
  if (record.start >= episode_.until) return {};

  IdleBefore before = episode_.before;
  const bool is_load = read.kind == Read::Kind::page || read.kind == Read::Kind::proxied_call;
  bool& woken = is_load ? episode_.woken_by_load : episode_.woken_by_other;
  before.queued = woken;
  if (record.ms - read.times[Phase::net_wait] >= min_spin_up_ms && !woken) {
    if (!episode_.woken_by_load && !episode_.woken_by_other) episode_.until = record.end();
    woken = true;
  }
  return before;
}

}  // namespace pagewarm::verdict
