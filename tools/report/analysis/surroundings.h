#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "tools/report/analysis/moment.h"

namespace pagewarm::report {

/// What else was going on around a load: scans, a blocked loop, another program's opens, and how quick the storage
/// was. Takes moments in the order of start, and remembers the latest few thousand of each kind.
class Surroundings {
 public:
  void scanned(const Moment& scan);
  void lagged(std::int64_t t, const Lag& lag);
  void opened(std::int64_t t, const Opened& opened);
  /// A probe, or a batch's first read. One that woke the disks says little of their speed once awake.
  void sampled(const Moment& read, bool woke_disks);

  /// Whether a scan ran at the load's start or midpoint. Any overlap would favour slow loads merely for being long.
  [[nodiscard]] bool in_scan(const Moment& load) const;

  /// The most that a blocked loop can have added to the load, in milliseconds.
  [[nodiscard]] float lag_during(const Moment& load) const;

  /// Whether another program opened a file while the request ran.
  [[nodiscard]] bool overlaps_an_open(const Moment& request) const;

  /// Whether the file that a proxied request made its service read was warm.
  [[nodiscard]] Cache cache_during(const Moment& request) const;

  /// How long the storage took to read, around the request. Nothing if it was not sampled.
  [[nodiscard]] std::optional<float> storage_ms_around(const Moment& request) const;

  /// Whether a sample began and finished in the first half of the request, which shows that the disks were awake.
  [[nodiscard]] bool storage_answered_during(const Moment& request) const;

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

}  // namespace pagewarm::report
