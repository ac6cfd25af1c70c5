#pragma once

#include <array>
#include <optional>
#include <vector>

#include "tools/report/analysis/findings.h"
#include "tools/report/verdict/cause.h"

namespace pagewarm::report {

/// Slow time by cause. Time goes to its phase's cause, unless a suspect that was present is guilty: a blocked loop
/// first, then standby, then a scan. A suspect is guilty only if the trouble clusters around it.
class Blame {
 public:
  Blame() = default;
  explicit Blame(const Tally& tally);

  /// Adds another origin's time, which keeps the causes that it was given there.
  Blame& operator+=(const Blame& other);

  /// The causes worth naming, the greatest first. None if the slow loads are a few strays.
  [[nodiscard]] std::vector<Cause> causes() const;

  [[nodiscard]] Cost cost(Cause cause) const { return costs_[static_cast<std::size_t>(cause)].sum(); }
  /// Of all slow time, from 0 to 1.
  [[nodiscard]] double share(Cause cause) const;
  /// The phase that holds most of the cause's time.
  [[nodiscard]] Phase phase(Cause cause) const;
  [[nodiscard]] const Rate& slow() const { return slow_; }
  /// Long waits after a quiet and at other times, if standby is guilty.
  [[nodiscard]] const Contrast& wakes() const { return wakes_; }

 private:
  std::array<ByPhase<Cost>, real_causes.size()> costs_;
  Rate slow_;
  Contrast wakes_;
};

/// How often luck would put at least this many of the hits on the suspect's side (Fisher's exact test).
[[nodiscard]] double chance_of(const Contrast& contrast);

}  // namespace pagewarm::report
