#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "trace/verdict/idle_tracker.h"
#include "trace/verdict/record.h"

namespace pagewarm::verdict {

/// What else was going on around a load: scans, a blocked loop, another program's opens, and how quick the storage
/// was. Takes records in the order of start, and remembers the latest few thousand of each kind.
class RecentActivity {
 public:
  void scanned(const Record& scan);
  void lagged(std::int64_t t, const Lag& lag);
  void opened(std::int64_t t, const Opened& opened);
  /// A probe, or a batch's first read. One that woke the disks says little of their speed once awake.
  void sampled(const Record& read, bool woke_disks);
  /// Another program's read of a cold file.
  void neighbour_read(const Record& read, IdleBefore idle);
  void woke_unnoticed(const Record& wake_up);

  /// Whether a scan ran at the load's start or midpoint. Any overlap would favour slow loads merely for being long.
  [[nodiscard]] bool in_scan(const Record& load) const;

  /// The most that a blocked loop can have added to the load, in milliseconds.
  [[nodiscard]] float lag_during(const Record& load) const;

  /// Whether another program opened a file while the request ran.
  [[nodiscard]] bool overlaps_an_open(const Record& request) const;

  /// Whether the file that a proxied request made its service read was warm.
  [[nodiscard]] Cache cache_during(const Record& request) const;

  struct StorageTimes {
    float read_ms = 0, lookup_ms = 0;
  };
  /// How long the storage took for pagewarm's own reads around the request. Nothing if there were none.
  [[nodiscard]] std::optional<StorageTimes> storage_around(const Record& request) const;

  struct NeighbourWait {
    float ms = 0;
    IdleBefore idle;  ///< Before the longest of those reads.
  };
  /// For how much of the request another program was reading cold files. Of the requests that waited for one read, all
  /// but the first to ask are told that they were queued.
  [[nodiscard]] NeighbourWait neighbour_wait_during(const Record& request);

  /// Whether the read only waited for a wake-up that nobody noticed.
  [[nodiscard]] bool in_hidden_wake_up(const Record& read) const;

  /// Whether a sample began and finished in the first half of the request, which shows that the disks were awake.
  [[nodiscard]] bool storage_answered_during(const Record& request) const;

 private:
  template <class What>
  struct At {
    std::int64_t start, end;
    What what;
  };

  struct Sample {
    float lookup_ms;
    bool woke_disks;
  };

  std::deque<At<bool>> scans_;  ///< Merged, so that none overlap.
  std::deque<At<Lag>> lags_;
  std::deque<At<Opened>> opens_;
  std::deque<At<Sample>> samples_;
  std::deque<At<IdleBefore>> neighbour_reads_;
  std::deque<At<bool>> hidden_wake_ups_;
};

}  // namespace pagewarm::verdict
