#include "tests/race/chart.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"
#include "tools/compare/comparison.h"

namespace pagewarm::race {
namespace {

// In pixels.
constexpr double chart_width = 800, margin = 24, heading_height = 76;
constexpr double axis_x = 290, longest_bar = 420;
constexpr double row_height = 22, bar_height = 14, group_gap = 16;

constexpr const char* chart_style = R"(<style>
text { font: 13px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.card { fill: #ffffff; stroke: #d1d9e0 } .rule { stroke: #d1d9e0 } .range { stroke: #1f2328; fill: none }
.title { font-size: 17px } .title, .group, .ours text { font-weight: 600 } .note { fill: #59636e }
.label { text-anchor: end } .ours rect { fill: #0969da } .theirs rect { fill: #a5aeb8 }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .note { fill: #9198a1 }
  .card { fill: #0d1117; stroke: #3d444d } .rule { stroke: #3d444d } .range { stroke: #f0f6fc }
  .ours rect { fill: #4493f8 } .theirs rect { fill: #656c76 }
}
</style>
)";

std::string svg_text(std::string_view kind, double x, double y, std::string_view text) {
  return fmt::format(R"(<text class="{}" x="{:.1f}" y="{:.1f}">{}</text>)", kind, x, y, html_escaped(text));
}

double greatest_sample(const Chart& chart) {
  double greatest = 0;
  for (const BarGroup& group : chart.groups) {
    for (const Bar& bar : group.bars) greatest = std::max(greatest, std::ranges::max(bar.samples));
  }
  return greatest;
}

std::string svg_bar(const Bar& bar, double top, double scale, std::string_view unit) {
  const compare::Figure figure = compare::figure_over("", bar.samples);
  const double middle = top + row_height / 2, baseline = middle + 4.5;
  const double low = axis_x + figure.low * scale, high = axis_x + figure.high * scale;
  std::string svg = fmt::format(R"(<g class="{}">)", bar.ours ? "ours" : "theirs");
  svg += svg_text("label", axis_x - 10, baseline, bar.label);
  // Two pixels at least, so that a figure near zero still shows its colour.
  svg += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"/>)", axis_x, middle - bar_height / 2,
                     std::max(2.0, figure.value * scale), bar_height);
  if (high - low >= 4) {
    svg += fmt::format(R"(<path class="range" d="M{:.1f} {:.1f}v6m0-3H{:.1f}m0-3v6"/>)", low, middle - 3, high);
  }
  svg += svg_text("value", high + 8, baseline, fmt::format("{} {}", number_text(figure.value), unit));
  return svg + "</g>\n";
}

}  // namespace

std::string svg_of(const Chart& chart) {
  const double greatest = greatest_sample(chart);
  const double scale = greatest > 0 ? longest_bar / greatest : 0;
  std::string body = svg_text("title", margin, 34, chart.title) + svg_text("note", margin, 55, chart.subtitle) + '\n';
  double y = heading_height;
  for (const BarGroup& group : chart.groups) {
    body += fmt::format(R"(<path class="rule" d="M{:.1f} {:.1f}H{:.1f}"/>)", margin, y - group_gap / 2,
                        chart_width - margin);
    body += svg_text("group", margin, y + row_height / 2 + 4.5, group.label) + '\n';
    for (const Bar& bar : group.bars) {
      body += svg_bar(bar, y, scale, chart.unit);
      y += row_height;
    }
    y += group_gap;
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" role="img">
<title>{2}</title>
{3}<rect class="card" x="0.5" y="0.5" width="{4:.0f}" height="{5:.0f}" rx="8"/>
{6}</svg>
)",
      chart_width, y, html_escaped(chart.title), chart_style, chart_width - 1, y - 1, body);
}

}  // namespace pagewarm::race
