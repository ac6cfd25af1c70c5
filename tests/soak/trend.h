#pragma once

#include <span>

namespace pagewarm::soak {

/// How one figure moved over a run. It compares the lowest readings of two stretches, since a burst lifts some
/// readings and a leak lifts all. The first quarter of the run is left out: pools and caches fill then.
struct Trend {
  /// `readings` are evenly spread over the run, and there are at least four.
  explicit Trend(std::span<const double> readings);

  [[nodiscard]] bool is_flat(double allowed_rise) const { return late <= early + allowed_rise; }

  double early;  ///< In the second quarter.
  double late;   ///< In the last.
};

}  // namespace pagewarm::soak
