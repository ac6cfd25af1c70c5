#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace pagewarm::report {

/// One origin's load times, probes, lag and scans, each as the cells of a grid that it touches, so that a fortnight
/// takes no more room than an hour. Time runs across, and duration up, from 1 ms to 100 s on a logarithmic scale.
class Timeline {
 public:
  static constexpr std::size_t columns = 360, rows_per_decade = 12, rows = 5 * rows_per_decade + 1;

  enum class Layer { fast_load, slow_load, probe, lag };

  Timeline(std::int64_t from, std::int64_t to) : from_(from), span_(std::max<std::int64_t>(to - from, 1)) {}

  void mark(Layer layer, std::int64_t t, float ms) {
    const float row = std::log10(std::max(ms, 1.0F)) * rows_per_decade + 0.5F;
    cells_[static_cast<std::size_t>(layer)][column_of(t) * rows + std::min(static_cast<std::size_t>(row), rows - 1)] =
        true;
  }

  void mark_scan(std::int64_t start, std::int64_t end) {
    for (std::size_t column = column_of(start); column <= column_of(end); ++column) scans_[column] = true;
  }

  [[nodiscard]] std::int64_t from() const { return from_; }
  [[nodiscard]] std::int64_t to() const { return from_ + span_; }
  [[nodiscard]] bool has(Layer layer, std::size_t column, std::size_t row) const {
    return cells_[static_cast<std::size_t>(layer)][column * rows + row];
  }
  [[nodiscard]] bool has_scan(std::size_t column) const { return scans_[column]; }

 private:
  [[nodiscard]] std::size_t column_of(std::int64_t t) const {
    return static_cast<std::size_t>(std::clamp<std::int64_t>(t - from_, 0, span_ - 1) * std::int64_t{columns} / span_);
  }

  std::int64_t from_, span_;
  std::array<std::bitset<columns * rows>, 4> cells_;
  std::bitset<columns> scans_;
};

}  // namespace pagewarm::report
