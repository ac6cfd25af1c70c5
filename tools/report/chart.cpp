#include "tools/report/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include "tools/report/times.h"

namespace pagewarm::report {
namespace {

constexpr double chart_left = 56, chart_top = 10, column_width = 2.5, row_height = 4.5;
constexpr double plot_width = Timeline::columns * column_width, plot_height = (Timeline::rows - 1) * row_height;

double x_of(double column) { return chart_left + column * column_width; }
double y_of(double row) { return chart_top + plot_height - row * row_height; }

std::string level_line(std::string_view style, double row) {
  return fmt::format(R"(<path class="{}" d="M{} {:.1f}h{}"/>)", style, chart_left, y_of(row), plot_width);
}

std::string duration_axis() {
  constexpr std::array<std::string_view, 6> labels{"1 ms", "10 ms", "100 ms", "1 s", "10 s", "100 s"};
  std::string svg;
  for (std::size_t decade = 0; decade < labels.size(); ++decade) {
    const auto row = static_cast<double>(decade * Timeline::rows_per_decade);
    svg += level_line("grid", row);
    svg += fmt::format(R"(<text x="{}" y="{}" text-anchor="end">{}</text>)", chart_left - 8, y_of(row) + 4,
                       labels[decade]);
  }
  return svg;
}

/// Ticks fall on round times, eight at most.
std::string time_axis(const Timeline& timeline) {
  constexpr std::int64_t minute = 60, hour = 60 * minute, day = 24 * hour;
  const std::int64_t span = timeline.to() - timeline.from();
  std::int64_t step_s = (span / 8000 / day + 1) * day;
  for (const std::int64_t seconds :
       std::to_array<std::int64_t>({12 * hour, 6 * hour, 3 * hour, hour, 30 * minute, 15 * minute, 5 * minute,
                                    2 * minute, minute, 30, 10, 5, 1})) {
    if (span <= seconds * 8000) step_s = seconds;
  }
  const std::int64_t step = step_s * 1000;
  std::string svg;
  for (std::int64_t t = (timeline.from() + step - 1) / step * step; t <= timeline.to(); t += step) {
    const double x = chart_left + plot_width * static_cast<double>(t - timeline.from()) / static_cast<double>(span);
    const std::string clock = clock_text(t);
    const std::string label = t % (day * 1000) == 0 ? clock.substr(0, 10) : clock.substr(11, step_s < minute ? 8 : 5);
    svg += fmt::format(
        R"(<path class="grid" d="M{0:.1f} {1}v5"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)", x,
        y_of(0), y_of(0) + 20, label);
  }
  return svg;
}

std::string scan_bands(const Timeline& timeline) {
  std::string path;
  for (std::size_t column = 0; column < Timeline::columns; ++column) {
    if (!timeline.has_scan(column)) continue;
    path += fmt::format("M{} {}h{}v{}h-{}z", x_of(static_cast<double>(column)), chart_top, column_width, plot_height,
                        column_width);
  }
  return fmt::format(R"(<path class="scan" d="{}"/>)", path);
}

/// One path for the whole layer, with `shape` drawn from the middle of each cell.
std::string marks(const Timeline& timeline, Timeline::Layer layer, std::string_view style, std::string_view shape) {
  std::string path;
  for (std::size_t column = 0; column < Timeline::columns; ++column) {
    for (std::size_t row = 0; row < Timeline::rows; ++row) {
      if (!timeline.has(layer, column, row)) continue;
      fmt::format_to(std::back_inserter(path), "M{:.1f} {}{}", x_of(static_cast<double>(column) + 0.5),
                     y_of(static_cast<double>(row)), shape);
    }
  }
  return fmt::format(R"(<path class="{}" d="{}"/>)", style, path);
}

}  // namespace

std::string timeline_svg(const Timeline& timeline, float slow_ms) {
  using Layer = Timeline::Layer;
  const double limit_row = std::log10(std::clamp<double>(slow_ms, 1, 1e5)) * Timeline::rows_per_decade;
  return fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="Load times, scans, probes and lag over time">)",
                     x_of(Timeline::columns) + 36, y_of(0) + 28) +
         scan_bands(timeline) + duration_axis() + time_axis(timeline) + level_line("limit", limit_row) +
         marks(timeline, Layer::fast_load, "fast", "h0") + marks(timeline, Layer::lag, "lag", "m-3-3l6 6m0-6l-6 6") +
         marks(timeline, Layer::probe, "probe", "m0-3l3 3-3 3-3-3z") + marks(timeline, Layer::slow_load, "slow", "h0") +
         "</svg>";
}

}  // namespace pagewarm::report
