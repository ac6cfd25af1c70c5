#include <fmt/format.h>

#include "base/escape.h"
#include "base/numbers.h"
#include "base/text.h"
#include "tools/compare/diff_text.h"
#include "tools/report/report.h"
#include "tools/report/times.h"
#include "tools/terminal/layout.h"

namespace pagewarm::report {
namespace {

using terminal::Align;
using terminal::Style;
using terminal::width_of;

constexpr std::size_t text_width = 100;

/// `lead` starts the first line, and the others are indented as far.
std::string wrapped(std::string_view text, std::string_view lead) {
  const std::size_t room = text_width - lead.size();
  std::string out(lead);
  std::size_t used = 0;
  for (const std::string_view whole_word : pagewarm::split(text, ' ')) {
    const std::string word = terminal::clipped(whole_word, room);
    if (used > 0) {
      const bool fits = used + 1 + width_of(word) <= room;
      out += fits ? " " : "\n" + std::string(lead.size(), ' ');
      used = fits ? used + 1 : 0;
    }
    out += word;
    used += width_of(word);
  }
  return out + "\n";
}

/// A path's end says most, so it is the start that goes.
std::string tail_of(std::string_view path, std::size_t width) {
  std::string text = printable(path);
  if (width_of(text) <= width) return text;
  const auto continues = [&](std::size_t at) { return (static_cast<unsigned char>(text[at]) & 0xc0) == 0x80; };
  std::size_t start = text.size() - std::min(text.size(), 4 * width);
  while (continues(start) || width_of(std::string_view(text).substr(start)) >= width) ++start;
  return "…" + text.substr(start);
}

std::string list_text(std::string_view title, const std::vector<std::string>& sentences, const Style& style) {
  std::string text = sentences.empty() ? "" : fmt::format("\n{}\n", style.bold(title));
  for (const std::string& sentence : sentences) text += wrapped(sentence, "  - ");
  return text;
}

std::string verdict_text(const Verdict& verdict, const Style& style) {
  const std::string_view cause = name_of(verdict.cause);
  std::string text = style.bold("Verdict: ");
  text += style.bold(verdict.mood() == Mood::unwell ? style.bad(cause)
                     : verdict.mood() == Mood::well ? style.good(cause)
                                                    : style.warning(cause));
  if (verdict.cause != Cause::insufficient_data) text += fmt::format(" ({} confidence)", verdict.confidence);
  return text + "\n" + wrapped(summary_text(verdict), "") + list_text("How we know", verdict.evidence, style) +
         list_text("What to do", verdict.advice, style);
}

std::string origins_text(const Verdict& verdict, const Style& style) {
  if (verdict.origins.empty()) return "";
  terminal::Table table({Align::left, Align::right, Align::right});
  table.add({style.bold("Each machine and source"), style.dim("loads"), style.dim("slow"), style.dim("cause")});
  for (const auto& [name, cause, slow, loads] : verdict.origins) {
    table.add({"  " + tail_of(name, 50), count_text(loads), count_text(slow), std::string(name_of(cause))});
  }
  return "\n" + table.text();
}

std::string slow_time_text(const Report& report, const Style& style) {
  if (report.slow_time.empty()) return "";
  terminal::Table table({Align::left, Align::right, Align::right});
  for (const auto& [phase, ms, share] : report.slow_time) {
    std::string bar;
    for (long cell = std::lround(share * 50); cell > 0; --cell) bar += "█";
    table.add({std::string(phase), time_text(ms), percent_text(share), bar.empty() ? bar : style.accent(bar)});
  }
  return fmt::format("\n{}\n{}", style.bold(slow_time_title(report)), table.text("  "));
}

/// Columns have a least width, so that one section lines up with the next.
std::string section_text(const Section& section, const Style& style) {
  const bool of_calls = !section.lines.empty() && section.lines.front().failed;
  terminal::Table table(
      {Align::left, Align::right, Align::right, Align::right, Align::right, Align::right, Align::right});
  std::vector<std::string> heading{style.bold(fmt::format("{:<24}", section.title))};
  for (const std::string_view column : {"count", "p50", "p95", "p99", "max"}) {
    if (!section.lines.empty()) heading.push_back(style.dim(fmt::format("{:>7}", column)));
  }
  if (of_calls) heading.push_back(style.dim("failed"));
  table.add(std::move(heading));
  for (const auto& [row, count, failed] : section.lines) {
    std::vector<std::string> cells{"  " + tail_of(row.phase, 38), count_text(count)};
    for (const compare::Figure& figure : row.figures) cells.push_back(figure_text(figure.value));
    cells.push_back(failed ? count_text(*failed) : style.dim(row.unit));
    table.add(std::move(cells));
  }
  std::string text = "\n", facts;
  const std::string lines = table.text();
  for (const std::string_view line : pagewarm::split(trimmed(lines), '\n'))
    text += terminal::clipped(line, text_width) + "\n";
  for (const Fact& fact : section.facts) facts += (facts.empty() ? "" : ", ") + fact.text;
  return facts.empty() ? text : text + wrapped(facts, "  ");
}

std::string slowest_text(const Analysis& analysis, const Style& style) {
  if (analysis.slowest.empty()) return "";
  terminal::Table table({Align::left, Align::right, Align::left, Align::right});
  table.add({style.bold("Slowest loads (UTC)"), style.dim("took"), style.dim("mostly"), "", style.dim("page")});
  for (const auto& [load, path] : analysis.slowest) {
    const PhaseTime longest = longest_phase(load);
    table.add({"  " + clock_text(load.start), time_text(load.ms), std::string(longest.phase),
               percent_text(std::min(longest.share, 1.0)), tail_of(path, 45)});
  }
  return "\n" + table.text();
}

std::string wake_ups_text(const Analysis& analysis, const Style& style) {
  if (analysis.wake_ups.empty()) return "";
  terminal::Table table({Align::left, Align::right, Align::right});
  table.add({style.bold("The disks woke (UTC)"), style.dim("idle for"), style.dim("took"), style.dim("by"),
             style.dim("reading")});
  for (const WakeUp& wake_up : analysis.wake_ups) {
    table.add({"  " + clock_text(wake_up.start), idle_text(wake_up), waited_text(wake_up),
               std::string(woken_by(wake_up)), tail_of(wake_up.path, 32)});
  }
  return "\n" + table.text();
}

}  // namespace

std::string report_text(const Report& report, const Style& style) {
  std::string text = verdict_text(report.verdict, style) + origins_text(report.verdict, style) +
                     wake_ups_text(report.analysis, style) + slow_time_text(report, style);
  for (const Section& section : report.sections) text += section_text(section, style);
  text += slowest_text(report.analysis, style) + "\n" + wrapped(coverage_text(report.analysis), "");
  if (report.diff)
    text += fmt::format("\n{}\n{}", style.bold("Against the baseline"), compare::diff_text(*report.diff, style));
  return text;
}

}  // namespace pagewarm::report
