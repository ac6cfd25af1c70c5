#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "tools/bench/rounds.h"
#include "tools/compare/measurements.h"

// Rounds as rows that can be compared: each figure is the median of the rounds that count, with their range.
namespace pagewarm::bench {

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

}  // namespace pagewarm::bench
