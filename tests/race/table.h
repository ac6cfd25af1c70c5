#pragma once

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <string>
#include <vector>

namespace pagewarm::race {

/// One figure, as each round measured it.
using Samples = std::vector<double>;

[[nodiscard]] inline double in_mb(std::uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

/// Round by round, so that a drift of the machine cancels out.
[[nodiscard]] Samples ratios(const Samples& dividends, const Samples& divisors);

/// What the rounds measured. Different threads may add to different rows.
class Table {
 public:
  struct Row {
    std::vector<std::string> labels;
    std::vector<Samples> cells;

    /// One sample for each of its first cells. They also go to stderr, as progress.
    void add(std::initializer_list<double> samples);
  };

  Table(std::vector<std::string> labels, std::vector<std::string> figures)
      : labels_(std::move(labels)), figures_(std::move(figures)) {}

  Row& add_row(std::vector<std::string> labels);
  /// A cell is the median and range, as perf-bench gives them.
  [[nodiscard]] std::string markdown() const;

  std::deque<Row> rows;

 private:
  std::vector<std::string> labels_, figures_;  ///< The columns' headings.
};

}  // namespace pagewarm::race
