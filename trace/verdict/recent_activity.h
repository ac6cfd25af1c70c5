#pragma once

#include <cstdint>
#include <deque>
#include <optional>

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

  /// Whether a scan ran at the load's start or midpoint. Any overlap would favour slow loads merely for being long.
  [[nodiscard]] bool in_scan(const Record& load) const;

  /// The most that a blocked loop can have added to the load, in milliseconds.
  [[nodiscard]] float lag_during(const Record& load) const;

  /// Whether another program opened a file while the request ran.
  [[nodiscard]] bool overlaps_an_open(const Record& request) const;

  /// Whether the file that a proxied request made its service read was warm.
  [[nodiscard]] Cache cache_during(const Record& request) const;

  /// How long the storage took to read, around the request. Nothing if it was not sampled.
  [[nodiscard]] std::optional<float> storage_ms_around(const Record& request) const;

  /// Whether a sample began and finished in the first half of the request, which shows that the disks were awake.
  [[nodiscard]] bool storage_answered_during(const Record& request) const;

 private:
  template <class What>
  struct At {
    std::int64_t start, end;
    What what;
  };

  std::deque<At<bool>> scans_;  ///< Merged, so that none overlap.
  std::deque<At<Lag>> lags_;
  std::deque<At<Opened>> opens_;
  std::deque<At<bool>> samples_;  ///< True for one that woke the disks.
};

}  // namespace pagewarm::verdict
