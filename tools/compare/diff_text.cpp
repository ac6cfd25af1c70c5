#include "tools/compare/diff_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/escape.h"
#include "base/numbers.h"
#include "tools/terminal/layout.h"

namespace pagewarm::compare {
namespace {

using terminal::Align;

std::string one_line(std::string_view text) { return terminal::clipped(printable(text), 100) + "\n"; }

std::string cell(std::string_view text, std::size_t width) { return terminal::clipped(printable(text), width); }

std::string side_text(const std::optional<double>& value) { return value ? cell(figure_text(*value), 9) : "-"; }

std::string change_text(const Change& change) {
  if (change.verdict != Verdict::established) return "";
  const std::string delta = (*change.delta > 0 ? "+" : "") + figure_text(*change.delta);
  return cell(change.percent ? fmt::format("{} ({:+.0f}%)", delta, *change.percent) : delta, 16);
}

std::string headline(const Diff& diff) {
  if (diff.established == 0) return "No change is established.";
  return fmt::format("{} established. \"At least\" is the least change that both ranges allow.",
                     counted(diff.established, "change is", "changes are"));
}

std::string warnings(const Diff& diff) {
  std::string text;
  for (const MetaDifference& meta : diff.meta_differences) {
    text += one_line(fmt::format("Warning: {} differs: {} before, {} now", meta.name, meta.before.value_or("unset"),
                                 meta.after.value_or("unset")));
  }
  if (diff.samples_needed) {
    text += fmt::format("Some ranges are apart on too few samples: each side needs {} rounds or stretches.\n",
                        *diff.samples_needed);
  }
  return text;
}

std::string rows_text(const Diff& diff, const terminal::Style& style) {
  terminal::Table table({Align::left, Align::left, Align::right, Align::right, Align::left, Align::right});
  table.add({"", "", style.dim("before"), style.dim("after"), "", style.dim("at least"), style.dim("verdict")});
  const Change* previous = nullptr;
  for (const Change& change : diff.rows) {
    if (!change.before || !change.after) continue;
    const bool repeated =
        previous != nullptr && previous->scenario == change.scenario && previous->phase == change.phase;
    const std::string_view verdict = name_of(change.verdict);
    table.add({repeated ? "" : cell(change.scenario + "/" + change.phase, 28), cell(change.column, 6),
               side_text(change.before), side_text(change.after), cell(change.unit, 5), change_text(change),
               change.verdict == Verdict::established ? style.bold(verdict) : style.dim(verdict)});
    previous = &change;
  }
  return previous == nullptr ? "" : "\n" + table.text();
}

std::string ranges_text(const Diff& diff) {
  std::string text;
  for (const Change& change : diff.rows) {
    if (change.verdict != Verdict::established) continue;
    text += one_line(fmt::format("  {}/{} {}: {}", change.scenario, change.phase, change.column, change.note));
  }
  return text.empty() ? "" : "\nRanges of the established changes:\n" + text;
}

std::string one_sided_text(std::string_view heading, const std::vector<std::string>& names) {
  std::string text = names.empty() ? "" : fmt::format("\n{} (not-measured):\n", heading);
  for (const std::string& name : names) text += one_line("  " + name);
  return text;
}

}  // namespace

std::string diff_text(const Diff& diff, const terminal::Style& style) {
  const std::string warned = warnings(diff);
  return style.bold(headline(diff)) + "\n" + (warned.empty() ? "" : style.warning(warned)) + rows_text(diff, style) +
         ranges_text(diff) + one_sided_text("Only in the baseline", diff.only_in_baseline) +
         one_sided_text("Only in the current report", diff.only_in_current);
}

}  // namespace pagewarm::compare
