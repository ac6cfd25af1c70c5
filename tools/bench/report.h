#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/bench/rounds.h"
#include "tools/bench/settings.h"
#include "tools/compare/comparison.h"
#include "tools/compare/measurements.h"
#include "tools/terminal/style.h"

namespace pagewarm::bench {

struct Report {
  std::uint64_t seed = 0;
  bool interrupted = false;
  Counts counts;  ///< Over all rounds, those set aside too.
  std::vector<Round> rounds;
  std::string load_rule;
  compare::Measurements measurements;
  std::optional<compare::Diff> ab;    ///< From without read-ahead to with it.
  std::optional<compare::Diff> diff;  ///< From the baseline.
  std::vector<std::string> warnings;
};

/// Sets rounds aside, and works out the figures and comparisons. `facts` are about the machine and the source.
/// Fails if no page arrived.
Result<Report> make_report(const Settings& settings, std::vector<Round> rounds,
                           std::map<std::string, std::string> facts,
                           const std::optional<compare::Measurements>& baseline);

/// Within 100 columns. It leaves out the warnings, which are for stderr.
[[nodiscard]] std::string report_text(const Report& report, const terminal::Style& style);
[[nodiscard]] std::string report_json(const Report& report);

}  // namespace pagewarm::bench
