#pragma once

#include <optional>
#include <span>
#include <string>

#include "tools/bench/rounds.h"

namespace pagewarm::bench {

/// Which rounds were disturbed by other work. It looks only at the machine and never at the times, so it cannot favour
/// a result. Its limits go by the middle round: a machine that is always busy is what its readers get.
class LoadRule {
 public:
  /// `max_load` replaces the limit on the load average.
  LoadRule(std::span<const Round> rounds, unsigned cores, std::optional<double> max_load);

  [[nodiscard]] std::string text() const;

  /// Gives each round that breaks the rule, or is unfinished, its `set_aside`. If no round would be left it keeps
  /// the finished ones, or failing that the one there is. False if it had to keep any that break the rule.
  bool apply(std::span<Round> rounds) const;

 private:
  [[nodiscard]] std::string objection_to(const Round& round) const;

  double max_load_ = 0;
  std::optional<double> max_cpu_;
};

}  // namespace pagewarm::bench
