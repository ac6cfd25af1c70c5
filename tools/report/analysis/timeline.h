#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <map>

namespace pagewarm::report {

/// One origin's load times, probes, lag and scans, as the cells of a grid that they touch. Time runs across, and
/// duration up, from 1 ms to 100 s on a logarithmic scale. Only columns with something in them are kept, and they widen
/// as needed, so a fortnight takes no more room than an hour.
class Timeline {
 public:
  static constexpr std::size_t max_columns = 480, rows_per_decade = 12, rows = 5 * rows_per_decade + 1;

  enum class Layer { fast_load, slow_load, probe, lag };

  struct Column {
    std::array<std::bitset<rows>, 4> layers;
    bool scan = false;

    [[nodiscard]] bool has(Layer layer, std::size_t row) const { return layers[static_cast<std::size_t>(layer)][row]; }
  };

  void mark(Layer layer, std::int64_t t, float ms);
  void mark_scan(std::int64_t start, std::int64_t end);
  /// Joins the columns in pairs.
  void widen();

  [[nodiscard]] std::int64_t column_ms() const { return column_ms_; }
  /// By their start, in units of `column_ms()`.
  [[nodiscard]] const std::map<std::int64_t, Column>& columns() const { return columns_; }

 private:
  std::int64_t column_ms_ = 125;
  std::map<std::int64_t, Column> columns_;
};

}  // namespace pagewarm::report
