#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace pagewarm::compare {

// The part of a report that can be compared with another. perf-report and perf-bench both carry one.

/// One number, and how far it moved between independent samples: a benchmark's rounds, or stretches of a trace.
struct Figure {
  std::string column;  ///< Such as "p95".
  double value = 0;
  double low = 0, high = 0;  ///< The least and the greatest of the samples.
  std::size_t samples = 0;
  bool evidence = true;  ///< False for a maximum and for CPU and load figures, which are shown and never counted.
};

/// The median of `samples`, with their range. There must be at least one.
[[nodiscard]] Figure figure_over(std::string column, std::span<const double> samples, bool evidence = true);

/// Scenario and phase together name a row, as "server" and "firstRead" do. What was not measured is left out.
struct Row {
  std::string scenario, phase;
  std::string unit = "ms";  ///< Of every figure in the row. May be empty.
  std::vector<Figure> figures;
};

struct Measurements {
  std::string tool;  ///< "perf-report" or "perf-bench".
  /// Settings and facts about the machine. Any difference earns a warning, so leave out what differs on every run.
  std::map<std::string, std::string> meta;
  std::vector<Row> rows;
};

enum class Verdict { unchanged, established, not_established, not_measured, not_evidence };

/// As reports spell it: "not-established".
[[nodiscard]] std::string_view name_of(Verdict verdict);

/// One figure, before and after.
struct Change {
  std::string scenario, phase, column, unit;
  std::optional<double> before, after;
  std::optional<double> delta;    ///< The least change that both ranges allow; nothing unless they are apart, or equal.
  std::optional<double> percent;  ///< `delta` against `before`; nothing when that is zero.
  Verdict verdict = Verdict::not_measured;
  std::string note;  ///< Both ranges and sample counts.
};

struct MetaDifference {
  std::string name;
  std::optional<std::string> before, after;
};

struct Diff {
  std::vector<Change> rows;
  std::size_t established = 0;
  std::vector<std::string> only_in_baseline, only_in_current;  ///< Each is "scenario/phase".
  std::vector<MetaDifference> meta_differences;
  /// Set when some ranges are apart on too few samples: this many on each side would have been enough.
  std::optional<std::size_t> samples_needed;
};

/// Fails if two rows share a scenario and phase, or two figures of a row a column.
Result<> check_keys(const Measurements& measurements);

/// Calls a change established only if the two ranges are apart, on so many samples that an unchanged system would show
/// any established row at most 1 time in 20. Seven samples a side carry 85 figures, and eight carry 321.
/// Pure. Fails on a duplicate key, or if the reports come from different tools.
Result<Diff> compare(const Measurements& baseline, const Measurements& current);

}  // namespace pagewarm::compare
