#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string>

#include "trace/verdict/idle_tracker.h"
#include "trace/verdict/record.h"

namespace pagewarm::verdict {

// What correlation finds on one machine: counts and times, with no judgement yet on what they mean.

/// Slow loads' time, and those loads themselves, each shared out in proportion to its time.
struct Cost {
  double ms = 0, loads = 0;

  Cost& operator+=(const Cost& other) { return *this = {ms + other.ms, loads + other.loads}; }
  friend Cost operator+(Cost a, const Cost& b) { return a += b; }
};

/// Of so many loads, how many had some trouble.
struct Rate {
  std::uint64_t all = 0, hit = 0;
  double hit_ms = 0;

  void add(bool is_hit, double ms) { *this += {1, is_hit ? 1U : 0U, is_hit ? ms : 0}; }
  Rate& operator+=(const Rate& other) { return *this = {all + other.all, hit + other.hit, hit_ms + other.hit_ms}; }
  friend Rate operator+(Rate a, const Rate& b) { return a += b; }
  [[nodiscard]] double share() const { return all == 0 ? 0 : static_cast<double>(hit) / static_cast<double>(all); }
  [[nodiscard]] double mean_hit_ms() const { return hit == 0 ? 0 : hit_ms / static_cast<double>(hit); }
};

/// A rate while a suspect was present, and while it was not.
struct Contrast {
  Rate with, without;

  Rate& operator[](bool present) { return present ? with : without; }
  Contrast& operator+=(const Contrast& other) { return *this = {with + other.with, without + other.without}; }
};

/// When some trouble came, and how it has gone since. Takes reads in the order of start.
struct Spell {
  std::int64_t from = 0, to = 0;  ///< The start of the first read that had it, and the end of the last.
  Rate during;
  std::uint64_t clear_since = 0;

  void add(bool has_trouble, std::int64_t start, std::int64_t end);
  void add_clear(std::int64_t start, std::uint64_t reads) { clear_since += during.hit > 0 && start >= to ? reads : 0; }
};

/// The suspects that could explain a piece of slow time better than its phase does.
struct Suspects {
  static constexpr std::size_t combinations = idle_classes * 4;

  Idle idle = Idle::none;
  bool scan = false, lag = false;

  [[nodiscard]] std::size_t index() const {
    return static_cast<std::size_t>(idle) * 4 + (scan ? 2 : 0) + (lag ? 1 : 0);
  }
  [[nodiscard]] static Suspects at(std::size_t index) {
    return {static_cast<Idle>(index / 4), (index & 2) != 0, (index & 1) != 0};
  }
};

struct Tally {
  Rate slow;
  Contrast scan;  ///< Loads that were slow on the storage.
  Contrast lag;   ///< Loads that were slow anywhere that a blocked loop can show.
  /// Loads that waited long enough for a disk to spin up, by the idle period before them.
  std::array<Rate, idle_classes> waits;
  /// Of the measured idle periods, the shortest that such a wait followed, and the longest that none did.
  float min_sleep_s = std::numeric_limits<float>::infinity(), max_awake_s = 0;
  std::uint64_t guessed_wakes = 0;  ///< Such waits whose idle period was only assumed.
  /// The longest measured idle period before such a wait of a reader's, as against a probe's or read-ahead's.
  Idle awaited_after = Idle::none;
  std::array<ByPhase<Cost>, Suspects::combinations> costs;  ///< By `Suspects::index`.

  /// Loads of which nothing is known but that they were quick.
  void add_quick(std::uint64_t count) {
    for (Rate* rate : {&slow, &scan.without, &lag.without, &waits.front()}) rate->all += count;
  }

  Tally& operator+=(const Tally& other) {
    min_sleep_s = std::min(min_sleep_s, other.min_sleep_s);
    max_awake_s = std::max(max_awake_s, other.max_awake_s);
    awaited_after = std::max(awaited_after, other.awaited_after);
    slow += other.slow;
    scan += other.scan;
    lag += other.lag;
    guessed_wakes += other.guessed_wakes;
    for (std::size_t i = 0; i < waits.size(); ++i) waits[i] += other.waits[i];
    for (std::size_t i = 0; i < costs.size(); ++i) {
      for (const Phase phase : all_phases) costs[i][phase] += other.costs[i][phase];
    }
    return *this;
  }
};

struct Findings {
  Tally loads;
  Tally samples;  ///< Probes, batches and other programs' cold reads, each taken as if it were a load.

  Rate probes, batches;  ///< Those that were slow.
  Rate neighbours;       ///< Slow ones, among other programs' timed reads, warm or cold.
  Rate cold_loads;       ///< Slow ones, among loads and other programs' reads of a page that was not cached.
  Rate warmed;           ///< Pages that were in the cache.
  Rate proxied;          ///< Slow proxied loads for which both the file's state and the storage's speed are known.
  Rate waking_calls;     ///< Requests other than loads that waited long after an idle period.
  Rate foreign_scans;    ///< Among all scans.
  Spell failures, slow_loads;
  Spell slow_storage;  ///< Only a whole read from the storage clears it: one from the cache says nothing.
  std::uint64_t failed_probes = 0, failed_batches = 0, idle_batches = 0;
  std::uint64_t failed_loads = 0;      ///< With an error of the server's, quickly or slowly.
  std::uint64_t refused_loads = 0;     ///< Such as with a 404.
  std::uint64_t quick_failures = 0;    ///< Of both those, the ones that are not in `loads`.
  std::uint64_t failed_calls = 0;      ///< Other requests through the proxy. A page that fails there is no image.
  std::uint64_t inferred_lookups = 0;  ///< Slow proxied loads that were put down to lookups, which nobody saw.
  float quickest_page_ms = std::numeric_limits<float>::infinity();  ///< That read-ahead fetched from the storage.
  float worst_lag_ms = 0;
  bool kept_awake = false;
  bool is_recent = false;  ///< From the flight recorder.

  /// Loads, probes and batches together.
  [[nodiscard]] std::uint64_t observations() const {
    return loads.slow.all + probes.all + batches.all + failed_probes + idle_batches;
  }

  [[nodiscard]] std::uint64_t all_loads() const { return loads.slow.all + quick_failures; }
  [[nodiscard]] bool is_empty() const {
    return observations() + neighbours.all + quick_failures + failed_calls + failed_batches == 0;
  }

  Findings& operator+=(const Findings& other) {
    loads += other.loads;
    samples += other.samples;
    for (const auto rate : {&Findings::probes, &Findings::batches, &Findings::neighbours, &Findings::cold_loads,
                            &Findings::warmed, &Findings::proxied, &Findings::waking_calls, &Findings::foreign_scans}) {
      this->*rate += other.*rate;
    }
    for (const auto count :
         {&Findings::failed_probes, &Findings::failed_batches, &Findings::idle_batches, &Findings::failed_loads,
          &Findings::refused_loads, &Findings::quick_failures, &Findings::failed_calls, &Findings::inferred_lookups}) {
      this->*count += other.*count;
    }
    for (const auto spell : {&Findings::failures, &Findings::slow_loads, &Findings::slow_storage}) {
      if ((other.*spell).to > (this->*spell).to) this->*spell = other.*spell;
    }
    quickest_page_ms = std::min(quickest_page_ms, other.quickest_page_ms);
    worst_lag_ms = std::max(worst_lag_ms, other.worst_lag_ms);
    kept_awake = kept_awake || other.kept_awake;
    is_recent = is_recent || other.is_recent;
    return *this;
  }
};

/// A page load, probe or batch, once everything around it is known.
struct Load {
  OriginId origin = 0;
  Read::Kind kind = Read::Kind::page;
  std::int64_t start = 0;
  PathHash path = 0;
  float ms = 0;     ///< As long as its reader waited: the browser's time, if that is known and longer.
  LoadTimes times;  ///< Filled in only if it is slow.
  bool slow = false, failed = false;
  IdleBefore idle;
  bool service_may_be_waking = false;  ///< Its wait for a proxied service could be that service's wait for the disks.
  bool in_scan = false;
  float lag_ms = 0;

  /// How long it waited for disks that may have been spinning up, if that is long enough for it; otherwise 0.
  [[nodiscard]] float waking_ms() const;
};

/// The disks left standby.
struct WakeUp {
  std::int64_t start = 0;
  float ms = 0;
  IdleBefore idle;
  Read::Kind by = Read::Kind::page;
  bool hidden = false;  ///< Nobody was waiting.
  PathHash hash = 0;
  std::string path;  ///< Of the file or chapter whose read woke them, if that is known.
};

/// Counts the load, and files its slow time under its phases and the suspects that were present.
void count(const Load& load, Tally& tally);

}  // namespace pagewarm::verdict
