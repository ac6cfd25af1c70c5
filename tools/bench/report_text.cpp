#include <fmt/core.h>

#include <algorithm>

#include "base/numbers.h"
#include "base/text.h"
#include "tools/bench/report.h"
#include "tools/compare/diff_text.h"
#include "tools/terminal/layout.h"

namespace pagewarm::bench {
namespace {

using terminal::Align;

class TextReport {
 public:
  TextReport(const Report& report, const terminal::Style& style) : report_(report), style_(style) {}

  [[nodiscard]] std::string text() const {
    std::string text = style_.bold(headline()) + '\n' + totals() + '\n';
    text += section(report_.ab ? "With read-ahead" : "Times", times(readers_scenario));
    if (report_.ab) text += section("Without read-ahead", times(without_scenario));
    text += section("Rounds", rounds() + "  " + report_.load_rule + '\n');
    text += section("Method", method());
    if (report_.ab) text += section("From without read-ahead to with it", compare::diff_text(*report_.ab, style_));
    if (report_.diff) text += section("From the baseline to this run", compare::diff_text(*report_.diff, style_));
    return text;
  }

 private:
  [[nodiscard]] const compare::Figure* figure(std::string_view scenario, std::string_view phase,
                                              std::string_view column) const {
    return figure_in(row_in(report_.measurements.rows, scenario, phase), column);
  }

  [[nodiscard]] std::string section(std::string_view title, const std::string& body) const {
    return fmt::format("\n{}\n{}", style_.bold(title), body);
  }

  [[nodiscard]] std::string with_range(const compare::Figure* figure) const {
    if (figure == nullptr) return "";
    const std::string range = range_text(*figure);
    return figure_text(figure->value) + (range.empty() ? "" : style_.dim(range));
  }

  [[nodiscard]] std::string headline() const {
    const compare::Figure* with = figure(readers_scenario, "wait", "mean");
    const compare::Figure* without = figure(without_scenario, "wait", "mean");
    if (with == nullptr) return "No page was shown in a round that counts.";
    if (without == nullptr) return fmt::format("A page was blank for {} ms on average.", figure_text(with->value));
    const bool established = std::ranges::any_of(report_.ab->rows, [](const compare::Change& row) {
      return row.phase == "wait" && row.column == "mean" && row.verdict == compare::Verdict::established;
    });
    return fmt::format("A page was blank for {} ms on average with read-ahead, and {} ms without{}.",
                       figure_text(with->value), figure_text(without->value), established ? "" : ": not established");
  }

  [[nodiscard]] std::string totals() const {
    const Counts& counts = report_.counts;
    const auto kept = std::ranges::count(report_.rounds, "", &Round::set_aside);
    return fmt::format("{}, {}, {}. Figures are the median (and range) of {}{}.", counted(counts.pages, "page"),
                       human_bytes(counts.bytes),
                       counts.errors == 0 ? "no errors" : style_.bad(counted(counts.errors, "error")),
                       counted(kept, "round"), report_.interrupted ? style_.warning("; interrupted") : "");
  }

  [[nodiscard]] std::string times(std::string_view scenario) const {
    terminal::Table table;
    table.add({"ms", "p50", "p95", "p99", "max"});
    for (const char* phase : {"wait", "firstPage", "nextChapter", "ttfb", "total", "floor"}) {
      if (figure(scenario, phase, "p50") == nullptr) continue;
      std::vector<std::string> cells{phase};
      for (const char* column : {"p50", "p95", "p99", "max"})
        cells.push_back(with_range(figure(scenario, phase, column)));
      table.add(cells);
    }
    const compare::Figure* reads = figure(scenario, "readsPerPage", "mean");
    if (reads == nullptr) return table.text("  ");
    return table.text("  ") + fmt::format("  For each page the daemon made {} reads, of {} KB in all.\n",
                                          with_range(reads), with_range(figure(scenario, "bytesPerPage", "mean")));
  }

  [[nodiscard]] std::string remark_on(const Round& round) const {
    if (!round.set_aside.empty()) return style_.warning("set aside: " + round.set_aside);
    return round.rereads ? style_.warning("rereads warm chapters") : "";
  }

  [[nodiscard]] std::string rounds() const {
    terminal::Table table(std::vector(report_.ab ? 7 : 6, Align::right));
    std::vector<std::string> heading{"round", "load", "CPU", "pages", "errors", "mean wait"};
    if (report_.ab) heading.emplace_back("without");
    table.add(heading);
    std::size_t number = 0;
    for (const Round& round : report_.rounds) {
      const Counts counts = counts_of({&round, 1});
      std::vector<std::string> cells{std::to_string(++number),
                                     fmt::format("{:.2f}", round.load.average),
                                     round.load.cpu ? fmt::format("{:.0f}%", *round.load.cpu) : "",
                                     std::to_string(counts.pages),
                                     std::to_string(counts.errors),
                                     mean_wait(round, true)};
      if (report_.ab) cells.push_back(mean_wait(round, false));
      cells.push_back(remark_on(round));
      table.add(cells);
    }
    return table.text("  ");
  }

  static std::string mean_wait(const Round& round, bool read_ahead) {
    const auto leg = std::ranges::find(round.legs, read_ahead, &Leg::read_ahead);
    return leg != round.legs.end() && leg->wait ? figure_text(leg->wait->mean) : "";
  }

  [[nodiscard]] std::string method() const {
    const auto fact = [&](const std::string& name) {
      const auto found = report_.measurements.meta.find(name);
      return found == report_.measurements.meta.end() ? "unknown" : found->second;
    };
    const auto line = [](const std::string& text) { return terminal::clipped("  " + text, 100) + '\n'; };
    std::string text = line(fact("source"));
    text += line(fmt::format("--readers {} --chapters {} --pages {} --think {} --ahead {} --rounds {} --seed {}{}{}",
                             fact("readers"), fact("chapters"), fact("pages"), fact("think"), fact("ahead"),
                             fact("rounds"), report_.seed, report_.ab ? " --ab" : "",
                             report_.measurements.meta.contains("order") ? " --in-order" : ""));
    if (report_.measurements.meta.contains("daemonVersion")) {
      text += line(fmt::format("pagewarmd {}, read-ahead {}, trace {}", fact("daemonVersion"), fact("readAhead"),
                               fact("trace")));
    }
    return text + line(fmt::format("perf-bench {}, libcurl {}, Linux {}, cores {}, CPU governor {}", fact("version"),
                                   fact("libcurl"), fact("kernel"), fact("cores"), fact("governor")));
  }

  const Report& report_;
  const terminal::Style& style_;
};

}  // namespace

std::string range_text(const compare::Figure& figure) {
  if (figure.samples < 2 || !figure.evidence) return "";
  return fmt::format(" ({}-{})", figure_text(figure.low), figure_text(figure.high));
}

std::string report_text(const Report& report, const terminal::Style& style) { return TextReport(report, style).text(); }

}  // namespace pagewarm::bench
