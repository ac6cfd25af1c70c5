#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

// The part of a report that can be compared with another. perf-report and perf-bench both carry one.
namespace pagewarm::compare {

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

}  // namespace pagewarm::compare
