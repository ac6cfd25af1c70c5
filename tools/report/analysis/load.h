#pragma once

#include <cstdint>

#include "tools/report/analysis/findings.h"
#include "tools/report/analysis/moment.h"
#include "tools/report/analysis/quiet.h"

namespace pagewarm::report {

/// A page load, probe or batch, once everything around it is known.
struct Load {
  OriginId origin = 0;
  std::int64_t start = 0;
  PathHash path = 0;
  float ms = 0;     ///< As long as its reader waited: the browser's time, if that is known and longer.
  LoadTimes times;  ///< Filled in only if it is slow.
  bool slow = false;
  Quiet::Before quiet;
  bool service_may_be_waking = false;  ///< Its wait for a proxied service could be that service's wait for the disks.
  bool in_scan = false;
  float lag_ms = 0;

  /// How long it waited for disks that may have been spinning up, if that is long enough for it; otherwise 0.
  [[nodiscard]] float waking_ms() const;
};

/// Counts the load, and files its slow time under its phases and the suspects that were present.
void count(const Load& load, Tally& tally);

}  // namespace pagewarm::report
