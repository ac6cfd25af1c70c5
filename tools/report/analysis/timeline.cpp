#include "tools/report/analysis/timeline.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pagewarm::report {

void Timeline::mark(Layer layer, std::int64_t t, float ms) {
  const auto row = static_cast<std::size_t>(std::lround(std::log10(std::max(ms, 1.0F)) * rows_per_decade));
  columns_[t / column_ms_].layers[static_cast<std::size_t>(layer)][std::min(row, rows - 1)] = true;
  while (columns_.size() > max_columns) widen();
}

void Timeline::mark_scan(std::int64_t start, std::int64_t end) {
  while (std::cmp_greater((end - start) / column_ms_, max_columns)) widen();
  for (std::int64_t column = start / column_ms_; column <= end / column_ms_; ++column) columns_[column].scan = true;
  while (columns_.size() > max_columns) widen();
}

void Timeline::widen() {
  column_ms_ *= 2;
  for (const auto& [number, narrow] : std::exchange(columns_, {})) {
    Column& wide = columns_[number / 2];
    wide.scan = wide.scan || narrow.scan;
    for (std::size_t layer = 0; layer < wide.layers.size(); ++layer) wide.layers[layer] |= narrow.layers[layer];
  }
}

}  // namespace pagewarm::report
