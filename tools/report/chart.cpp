#include "tools/report/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "tools/report/times.h"

namespace pagewarm::report {
namespace {

constexpr double chart_left = 56, chart_top = 10, row_height = 4.5;
constexpr double plot_width = 900, plot_height = (Timeline::rows - 1) * row_height;

/// A gap is cut out if it is longer than both of these, and is then drawn as wide as the first.
constexpr std::int64_t pause_columns = 5, shortest_pause_ms = 180'000;

/// A column, and where it is drawn.
struct Placed {
  const Timeline::Column* column;
  std::int64_t t;
  double x;  ///< Of its left edge.
  bool after_pause;
};

struct Placement {
  std::vector<Placed> columns;
  std::int64_t slots = 0;  ///< Columns, gaps and pauses, all counted in columns.

  [[nodiscard]] double width() const { return plot_width / static_cast<double>(slots); }
};

Placement place_columns(const Timeline& timeline) {
  Placement placement;
  for (const auto& [number, column] : timeline.columns()) {
    const std::int64_t t = number * timeline.column_ms();
    const std::int64_t gap =
        placement.columns.empty() ? 0 : (t - placement.columns.back().t) / timeline.column_ms() - 1;
    const bool pause = gap > pause_columns && gap * timeline.column_ms() > shortest_pause_ms;
    placement.slots += pause ? pause_columns : gap;
    placement.columns.push_back({&column, t, static_cast<double>(placement.slots++), pause});
  }
  for (Placed& placed : placement.columns) placed.x = chart_left + placed.x * placement.width();
  return placement;
}

double y_of(double row) { return chart_top + plot_height - row * row_height; }

std::string path_svg(std::string_view style, std::string_view steps) {
  return fmt::format(R"(<path class="{}" d="{}"/>)", style, steps);
}

std::string level_line(std::string_view style, double row) {
  return path_svg(style, fmt::format("M{} {:.1f}h{}", chart_left, y_of(row), plot_width));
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

/// A time at the end of each pause where there is room, and others in between. The day is given when it changes.
std::string time_axis(const Placement& placement) {
  std::string svg, day;
  double labelled_x = -plot_width;
  for (const Placed& placed : placement.columns) {
    if (placed.x - labelled_x < (placed.after_pause ? 70 : 150)) continue;
    labelled_x = placed.x;
    const std::string clock = clock_text(placed.t);
    const auto label = [&](double below, std::string_view text) {
      svg += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", placed.x, y_of(0) + below, text);
    };
    svg += path_svg("grid", fmt::format("M{:.1f} {}v5", placed.x, y_of(0)));
    label(19, clock.substr(11));
    if (!clock.starts_with(day) || day.empty()) label(34, day = clock.substr(0, 10));
  }
  return svg;
}

std::string scans_and_pauses(const Placement& placement) {
  std::string scans, pauses;
  const double width = placement.width();
  for (const Placed& placed : placement.columns) {
    if (placed.column->scan)
      scans += fmt::format("M{0:.2f} {1}h{2:.2f}v{3}h-{2:.2f}z", placed.x, chart_top, width + 0.1, plot_height);
    if (placed.after_pause)
      pauses += fmt::format("M{:.1f} {}v{}", placed.x - width * pause_columns / 2, chart_top, plot_height);
  }
  return path_svg("scan", scans) + path_svg("pause", pauses);
}

/// One path for the whole layer, with `shape` drawn from the middle of each cell.
std::string marks(const Placement& placement, Timeline::Layer layer, std::string_view style, std::string_view shape) {
  std::string steps;
  for (const Placed& placed : placement.columns) {
    for (std::size_t row = 0; row < Timeline::rows; ++row) {
      if (!placed.column->has(layer, row)) continue;
      steps += fmt::format("M{:.1f} {}{}", placed.x + placement.width() / 2, y_of(static_cast<double>(row)), shape);
    }
  }
  return path_svg(style, steps);
}

}  // namespace

std::string timeline_svg(Timeline timeline, float slow_ms) {
  using Layer = Timeline::Layer;
  while (std::cmp_greater(place_columns(timeline).slots, Timeline::max_columns)) timeline.widen();
  const Placement placement = place_columns(timeline);
  const double limit_row = std::log10(std::clamp<double>(slow_ms, 1, 1e5)) * Timeline::rows_per_decade;
  return fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="Load times, scans, probes and lag over time">)",
                     chart_left + plot_width + 36, y_of(0) + 40) +
         scans_and_pauses(placement) + duration_axis() + time_axis(placement) + level_line("limit", limit_row) +
         marks(placement, Layer::fast_load, "fast", "h0") + marks(placement, Layer::lag, "lag", "m-3-3l6 6m0-6l-6 6") +
         marks(placement, Layer::probe, "probe", "m0-3l3 3-3 3-3-3z") +
         marks(placement, Layer::slow_load, "slow", "h0") + "</svg>";
}

}  // namespace pagewarm::report
