#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "base/escape.h"
#include "base/numbers.h"
#include "base/text.h"
#include "tools/compare/diff_text.h"
#include "tools/report/report.h"
#include "tools/report/times.h"

namespace pagewarm::report {
namespace {

constexpr double chart_left = 100, chart_top = 20, row_height = 4.5;
constexpr double plot_width = 900, plot_height = (Timeline::rows - 1) * row_height;

/// A gap is cut out if it is longer than both of these, and is then drawn as wide as the first.
constexpr std::int64_t pause_columns = 5, min_pause_ms = 180'000;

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
    const bool pause = gap > pause_columns && gap * timeline.column_ms() > min_pause_ms;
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
  double labelled_x = -plot_width, roomy_x = -plot_width;
  for (const Placed& placed : placement.columns) {
    if (placed.x - labelled_x < (placed.after_pause ? 70 : 150)) continue;
    labelled_x = placed.x;
    // A narrow screen has larger type, and room for fewer.
    const bool has_room = placed.x - roomy_x >= 250 && placed.x < chart_left + plot_width - 30;
    if (has_room) roomy_x = placed.x;
    const std::string clock = clock_text(placed.t);
    const auto label = [&](std::string_view below, std::string_view text) {
      svg += fmt::format(R"(<text class="{}" x="{:.1f}" y="{}" dy="{}" text-anchor="middle">{}</text>)",
                         has_room ? "" : "crowded", placed.x, y_of(0) + 5, below, text);
    };
    svg += path_svg("grid", fmt::format("M{:.1f} {}v5", placed.x, y_of(0)));
    label("1.2em", clock.substr(11));
    if (!clock.starts_with(day) || day.empty()) label("2.4em", day = clock.substr(0, 10));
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

/// An inline SVG element. Long pauses are cut out, since people read for minutes and then stay away for hours.
/// Its shapes have the classes fast, slow, probe, lag, scan, pause, grid and limit, for a page to colour.
std::string timeline_svg(Timeline timeline, float slow_ms) {
  using Layer = Timeline::Layer;
  while (std::cmp_greater(place_columns(timeline).slots, Timeline::max_columns)) timeline.widen();
  const Placement placement = place_columns(timeline);
  const double limit_row = std::log10(std::clamp<double>(slow_ms, 1, 1e5)) * Timeline::rows_per_decade;
  return fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="Load times, scans, probes and lag over time">)",
                     chart_left + plot_width + 36, y_of(0) + 72) +
         scans_and_pauses(placement) + duration_axis() + time_axis(placement) + level_line("limit", limit_row) +
         marks(placement, Layer::fast_load, "fast", "h0") + marks(placement, Layer::lag, "lag", "m-3-3l6 6m0-6l-6 6") +
         marks(placement, Layer::probe, "probe", "m0-3l3 3-3 3-3-3z") +
         marks(placement, Layer::slow_load, "slow", "h0") + "</svg>";
}

constexpr std::size_t max_timelines = 8;

constexpr std::string_view page_head = R"(<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --ink: #1d2329; --dim: #5f6b76; --paper: #fff; --card: #f4f6f8; --line: #dde2e7;
  --fast: #7fa3c4; --slow: #d23f31; --probe: #12805c; --lag: #8e44c9; --scan: #f7e3b0; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ec; --dim: #98a4af; --paper: #14181c; --card: #1e242a; --line: #323a42;
    --fast: #5583ab; --slow: #ff7466; --probe: #45d1a0; --lag: #c890f5; --scan: #4d4220; }
}
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 64rem;
  margin: 0 auto; padding: 1.5rem 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.7rem; margin: 0; } h2 { font-size: 1.05rem; margin: 1.8rem 0 .4rem; } ul { margin: 0; padding-left: 1.2rem; }
header { background: var(--card); border-left: 6px solid var(--dim); border-radius: 6px; padding: 1rem 1.3rem; }
header.unwell { border-color: var(--slow); } header.well { border-color: var(--probe); }
h1 small { display: inline-block; } header p { font-size: 1.1rem; margin: .4rem 0 0; }
small, th, footer, .key, .facts { color: var(--dim); font-size: .85rem; font-weight: normal; }
code { background: var(--card); border-radius: 4px; padding: 0 .25em; }
footer { margin-top: 2rem; } .facts { margin: .3rem 0; } section, pre { overflow-x: auto; }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)); column-gap: 2.5rem; }
.pair .wide { grid-column: 1 / -1; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: right; padding: .15rem 0 .15rem .8rem; border-bottom: 1px solid var(--line); white-space: nowrap; }
th:first-child, td:first-child { text-align: left; padding-left: 0; white-space: normal; min-width: 7rem; }
svg { width: 100%; min-width: 40rem; } svg text { fill: var(--dim); font-size: 12px; }
path { fill: none; stroke: currentColor; stroke-linecap: round; stroke-width: 1.3; }
.fast { color: var(--fast); stroke-width: 3.5; } .slow { color: var(--slow); stroke-width: 5; }
.probe { color: var(--probe); } .lag { color: var(--lag); } .grid { color: var(--line); stroke-width: 1; }
.scan { color: var(--scan); fill: currentColor; stroke: none; shape-rendering: crispEdges; }
.pause { color: var(--dim); stroke-width: 1; stroke-dasharray: 1 4; }
.limit { color: var(--slow); stroke-width: 1; stroke-dasharray: 4 5; }
.key { display: flex; flex-wrap: wrap; gap: 0 1.3rem; margin: .4rem 0; }
.bar { display: flex; gap: 2px; height: 2rem; border-radius: 5px; overflow: hidden; } .bar b { background: currentColor; }
.access { color: #8a94a0; } .stat { color: #e0a52e; } .open { color: #b9791a; } .firstRead { color: #d23f31; }
.readRest { color: #ee8b6e; } .netWait { color: #2f6fc0; } .upstream { color: #8e44c9; } .queue { color: #12a074; }
.connect { color: #27b0c4; } .ttfb { color: #5a58d6; } .download { color: #7db4ee; }
@media (max-width: 42rem) {
  h1 { font-size: 1.35rem; line-height: 1.25; } header { padding: .8rem 1rem; } header p { font-size: 1rem; }
  table, tbody { display: block; } thead, td:empty { display: none; }
  tr { display: flex; flex-wrap: wrap; gap: 0 .9rem; padding: .45rem 0; border-bottom: 1px solid var(--line); }
  td { flex: 1 1 0; min-width: max-content; padding: 0; border: 0; text-align: left; }
  td:first-child { flex-basis: 100%; min-width: 0; font-weight: 600; }
  td + td::before { content: attr(data-label); display: block; color: var(--dim); font-size: .75rem; }
  pre { font-size: .7rem; }
  svg { min-width: 0; } svg text { font-size: 24px; } svg .crowded { display: none; }
  path { stroke-width: 3; } .fast { stroke-width: 7; } .slow { stroke-width: 10; }
}
</style>
)";

std::string name_html(std::string_view name) { return html_escaped(printable(name)); }

using Cells = std::vector<std::string>;

/// Each cell also carries its heading, since a narrow screen shows a row as a name above labelled values.
std::string table_html(const Cells& headings, const std::vector<Cells>& rows) {
  if (rows.empty()) return "";
  std::string html = "<table><thead><tr>";
  for (const std::string& heading : headings) html += "<th>" + heading + "</th>";
  html += "</tr></thead>\n";
  for (const Cells& cells : rows) {
    html += "<tr>";
    for (std::size_t i = 0; i < cells.size(); ++i)
      html += fmt::format(R"(<td data-label="{}">{}</td>)", headings[i], name_html(cells[i]));
    html += "</tr>\n";
  }
  return html + "</table>";
}

std::string block_html(std::string_view title, std::string_view body, std::string_view style = "") {
  return fmt::format("<section class=\"{}\"><h2>{}</h2>\n{}</section>\n", style, html_escaped(title), body);
}

/// A sentence gives a command between backticks. One without its partner is part of a name.
std::string sentence_html(std::string_view sentence) {
  const std::vector<std::string_view> parts = split(sentence, '`');
  if (parts.size() % 2 == 0) return html_escaped(sentence);
  std::string html;
  for (std::size_t i = 0; i < parts.size(); ++i)
    html += i % 2 == 0 ? html_escaped(parts[i]) : "<code>" + html_escaped(parts[i]) + "</code>";
  return html;
}

std::string list_html(std::string_view title, const std::vector<std::string>& sentences) {
  std::string items;
  for (const std::string& sentence : sentences) items += fmt::format("<li>{}</li>\n", sentence_html(sentence));
  return items.empty() ? "" : block_html(title, "<ul>" + items + "</ul>");
}

std::string verdict_html(const Verdict& verdict) {
  const std::string sure =
      verdict.cause == Cause::insufficient_data ? "" : fmt::format(" <small>{} confidence</small>", verdict.confidence);
  return fmt::format(
      "<title>{0} · pagewarm</title>\n<header class=\"{1}\"><h1>{0}{2}</h1><p>{3}</p></header>\n"
      "<div class=\"pair\">{4}{5}</div>\n",
      verdict.headline, name_of(verdict.mood()), sure, html_escaped(summary_text(verdict)),
      list_html("What to do", verdict.advice), list_html("How we know", verdict.evidence));
}

std::string origins_html(const Verdict& verdict) {
  if (verdict.origins.empty()) return "";
  std::vector<Cells> rows;
  rows.reserve(verdict.origins.size());
  for (const auto& [name, cause, slow, loads] : verdict.origins)
    rows.push_back({name, count_text(loads), count_text(slow), std::string(name_of(cause))});
  return block_html("Each machine and source", table_html({"", "loads", "slow", "cause"}, rows));
}

std::string timelines_html(const Report& report) {
  constexpr std::string_view key = R"(<p class="key"><span><b class="fast">●</b> load</span>
<span><b class="slow">●</b> slow load</span><span><b class="probe">◇</b> probe, or another timed read</span>
<span><b class="lag">✕</b> event loop lag</span><span><b class="scan">█</b> scan</span>
<span><b>⋮</b> a pause, cut out</span></p>)";
  std::string html;
  std::size_t drawn = 0;
  for (const Origin& origin : report.analysis.origins) {
    const bool has_times = origin.findings.observations() + origin.findings.neighbours.all > 0;
    if (origin.timeline.columns().empty() || !has_times || ++drawn > max_timelines) continue;
    const std::string of = report.verdict.origins.empty() ? "" : " of " + name_of(origin, report.analysis);
    html += block_html("Timeline" + of + " (UTC)",
                       timeline_svg(origin.timeline, report.analysis.slow_ms) + std::string(key));
  }
  return html;
}

std::string slow_time_html(const Report& report) {
  std::string bar, key;
  for (const auto& [phase, ms, share] : report.slow_time) {
    const std::string label = fmt::format("{} {} ({})", phase, percent_text(share), time_text(ms));
    bar += fmt::format(R"(<b class="{}" style="flex: {:.1f}" title="{}"></b>)", phase, 100 * share, label);
    key += fmt::format(R"(<span><b class="{}">█</b> {}</span>)", phase, label);
  }
  if (bar.empty()) return "";
  return block_html(slow_time_title(report),
                    fmt::format(R"(<div class="bar">{}</div><p class="key">{}</p>)", bar, key));
}

std::string section_html(const Section& section) {
  const bool of_calls = !section.lines.empty() && section.lines.front().failed;
  std::vector<Cells> rows;
  for (const auto& [row, count, failed] : section.lines) {
    Cells& cells = rows.emplace_back(Cells{fmt::format("{} ({})", row.phase, row.unit), count_text(count)});
    for (const compare::Figure& figure : row.figures) cells.push_back(figure_text(figure.value));
    if (failed) cells.push_back(count_text(*failed));
  }
  Cells headings{"", "count", "median", "p95", "p99", "max"};
  if (of_calls) headings.emplace_back("failed");
  std::string facts;
  for (const Fact& fact : section.facts) facts += (facts.empty() ? "" : ", ") + html_escaped(fact.text);
  return block_html(section.title, fmt::format(R"({}<p class="facts">{}</p>)", table_html(headings, rows), facts),
                    of_calls ? "wide" : "");
}

std::string slowest_html(const Analysis& analysis) {
  if (analysis.slowest.empty()) return "";
  std::vector<Cells> rows;
  rows.reserve(analysis.slowest.size());
  for (const auto& [load, path] : analysis.slowest)
    rows.push_back({path, clock_text(load.start), time_text(load.ms), std::string(longest_phase(load).phase)});
  return block_html("Slowest loads", table_html({"page", "when (UTC)", "took", "mostly"}, rows));
}

std::string wake_ups_html(const Analysis& analysis) {
  if (analysis.wake_ups.empty()) return "";
  std::vector<Cells> rows;
  rows.reserve(analysis.wake_ups.size());
  for (const WakeUp& wake_up : analysis.wake_ups) {
    rows.push_back({wake_up.path, clock_text(wake_up.start), idle_text(wake_up), waited_text(wake_up),
                    std::string(woken_by(wake_up))});
  }
  return block_html("The disks woke", table_html({"reading", "when (UTC)", "idle for", "took", "by"}, rows));
}

}  // namespace

std::string report_html(const Report& report) {
  std::string html = std::string(page_head) + verdict_html(report.verdict) + origins_html(report.verdict) +
                     wake_ups_html(report.analysis) + timelines_html(report) + slow_time_html(report) +
                     "<div class=\"pair\">\n";
  for (const Section& section : report.sections) html += section_html(section);
  html += "</div>\n" + slowest_html(report.analysis);
  if (report.diff)
    html += block_html("Against the baseline", "<pre>" + html_escaped(compare::diff_text(*report.diff, {})) + "</pre>");
  return html + "<footer>" + coverage_text(report.analysis) + "</footer>\n</html>\n";
}

}  // namespace pagewarm::report
