#include "tests/race/chart.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"

namespace pagewarm::race {
namespace {

constexpr const char* chart_style = R"(<style>
text { font: 13px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.card { fill: #ffffff; stroke: #d1d9e0 } .title { font-size: 17px } .title, .ours text { font-weight: 600 }
.label { text-anchor: end } .ours rect { fill: #0969da } .theirs rect { fill: #a5aeb8 }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .card { fill: #0d1117; stroke: #3d444d }
  .ours rect { fill: #4493f8 } .theirs rect { fill: #656c76 }
}
</style>
)";

}  // namespace

std::string svg_of(std::string_view title, std::span<const Bar> bars) {
  std::string body;
  int y = 54;
  for (const Bar& bar : bars) {
    // Two pixels at least, so that a figure near zero still shows its colour.
    const double width = std::max(2.0, bar.share * 500);
    body += fmt::format(
        R"svg(<g class="{}" transform="translate(200 {})"><text class="label" x="-10" y="12">{}</text>)svg"
        R"(<rect width="{:.1f}" height="16"/><text x="{:.1f}" y="12">{}</text></g>{})",
        bar.ours ? "ours" : "theirs", y, html_escaped(bar.label), width, width + 8, html_escaped(bar.value), '\n');
    y += 26;
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="800" height="{0}" viewBox="0 0 800 {0}" role="img">
<title>{1}</title>
{2}<rect class="card" x="0.5" y="0.5" width="799" height="{3}" rx="8"/>
<text class="title" x="24" y="34">{1}</text>
{4}</svg>
)",
      y + 12, html_escaped(title), chart_style, y + 11, body);
}

}  // namespace pagewarm::race
