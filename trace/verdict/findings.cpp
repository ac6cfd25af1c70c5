#include "trace/verdict/findings.h"

#include <algorithm>
#include <utility>

namespace pagewarm::verdict {
namespace {

/// Whether a blocked loop can lengthen the phase. It shows in `ttfb` when the request lay unread in the socket.
bool feels_lag(Phase phase) { return phase != Phase::queue && phase != Phase::connect && phase != Phase::download; }

float time_in(const Load& load, bool (*wanted)(Phase)) {
  float ms = 0;
  for (const Phase phase : all_phases) ms += wanted(phase) ? load.times[phase] : 0;
  return ms;
}

/// The part of `ms` that a lag can explain. Only the worst block of each period is recorded, and a load may have met
/// several, so a lag of half the time is enough for all of it.
float share_of_lag(float lag_ms, float ms) { return 2 * lag_ms >= ms ? 1 : lag_ms / ms; }

void file_costs(const Load& load, float lag_share, Tally& tally) {
  const float total = load.times.sum();
  const bool waking = load.idle.queued || load.waking_ms() > 0;
  for (const Phase phase : all_phases) {
    const double ms = load.times[phase];
    if (ms == 0) continue;
    const bool on_disks = is_storage(phase) || (phase == Phase::upstream && load.service_may_be_waking);
    Suspects suspects{.idle = waking && on_disks ? load.idle.length : Idle::none,
                      .scan = load.in_scan && is_storage(phase)};
    const double lagged = feels_lag(phase) ? ms * lag_share : 0;
    tally.costs[suspects.index()][phase] += {ms - lagged, (ms - lagged) / total};
    suspects.lag = true;
    tally.costs[suspects.index()][phase] += {lagged, lagged / total};
  }
}

}  // namespace

void Spell::add(bool has_trouble, std::int64_t start, std::int64_t end) {
  if (!has_trouble) return add_clear(start, 1);
  if (during.hit == 0) from = start;
  to = std::max(to, end);
  during += {std::exchange(clear_since, 0) + 1, 1};
}

float Load::waking_ms() const {
  if (!slow) return 0;
  const float waited = time_in(*this, is_storage) + (service_may_be_waking ? times[Phase::upstream] : 0);
  return waited >= min_spin_up_ms ? waited : 0;
}

void count(const Load& load, Tally& tally) {
  const float waking_ms = load.waking_ms();
  const float storage_ms = load.slow ? time_in(load, is_storage) : 0;
  const float daemon_ms = load.slow ? time_in(load, feels_lag) : 0;
  const float lag_share = load.lag_ms > 0 ? share_of_lag(load.lag_ms, daemon_ms) : 0;
  const bool may_be_standby = load.idle.length != Idle::none && (waking_ms > 0 || load.idle.queued);

  tally.slow.add(load.slow, load.ms);
  tally.lag[load.lag_ms > 0].add(2 * daemon_ms > load.ms, load.ms);
  if (!may_be_standby) tally.scan[load.in_scan].add(2 * storage_ms > load.ms, load.ms);
  if (!load.idle.queued) {
    tally.waits[static_cast<std::size_t>(load.idle.length)].add(waking_ms > 0, waking_ms);
    if (waking_ms > 0 && load.idle.guessed) ++tally.guessed_wakes;
    if (load.idle.measured && waking_ms > 0) tally.min_sleep_s = std::min(tally.min_sleep_s, load.idle.seconds);
    // A wait that ends in an error, or outlasts any spin-up, is more likely an outage.
    if (load.idle.measured && waking_ms > 0 && waking_ms < max_spin_up_ms && !load.failed && !Read::is_own(load.kind))
      tally.awaited_after = std::max(tally.awaited_after, load.idle.length);
    if (load.idle.measured && waking_ms == 0) tally.max_awake_s = std::max(tally.max_awake_s, load.idle.seconds);
  }
  if (load.slow) file_costs(load, lag_share, tally);
}

}  // namespace pagewarm::verdict
