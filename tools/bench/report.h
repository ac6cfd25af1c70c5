#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/bench/rounds.h"
#include "tools/bench/settings.h"
#include "tools/compare/comparison.h"
#include "tools/terminal/style.h"

namespace pagewarm::bench {

// Rounds as rows that can be compared: each figure is the median of the rounds that count, with their range.

inline constexpr std::string_view tool_name = "perf-bench";
inline constexpr std::string_view readers_scenario = "readers";
/// The same phases, from the legs of --ab that do without.
inline constexpr std::string_view without_scenario = "no-read-ahead";

/// The rows of the legs with read-ahead, or of those without.
[[nodiscard]] std::vector<compare::Row> rows_of(std::span<const Round> rounds, bool read_ahead,
                                                std::string_view scenario);

[[nodiscard]] compare::Row machine_row(std::span<const Round> rounds);

/// Null if it was not measured.
[[nodiscard]] const compare::Row* row_in(std::span<const compare::Row> rows, std::string_view scenario,
                                         std::string_view phase);
[[nodiscard]] const compare::Figure* figure_in(const compare::Row* row, std::string_view column);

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

/// " (20.9-22.0)", to follow the figure's value. Empty for a single sample or a maximum.
[[nodiscard]] std::string range_text(const compare::Figure& figure);

/// Within 100 columns. It leaves out the warnings, which are for stderr.
[[nodiscard]] std::string report_text(const Report& report, const terminal::Style& style);
[[nodiscard]] std::string report_json(const Report& report);

}  // namespace pagewarm::bench
