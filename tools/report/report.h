#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/compare/comparison.h"
#include "tools/terminal/style.h"
#include "trace/verdict/analysis.h"
#include "trace/verdict/verdict.h"

namespace pagewarm::report {

using namespace verdict;

/// One line of a table of percentiles.
struct Line {
  compare::Row row;
  std::uint64_t count = 0;
  std::optional<std::uint64_t> failed;
};

/// A number that is no percentile.
struct Fact {
  std::string_view key;  ///< In JSON.
  double value = 0;
  std::string text;  ///< For people: "1.2 GB warmed in vain".
};

struct Section {
  std::string_view scenario, title;
  std::vector<Line> lines;
  std::vector<Fact> facts;
};

struct PhaseTime {
  std::string_view phase;
  double ms = 0, share = 0;
};

/// Everything that is shown. The text, the JSON and the page are made from this alone, so they agree.
struct Report {
  Analysis analysis;
  Verdict verdict;
  std::vector<PhaseTime> slow_time;  ///< Of what the verdict judged. Phases under half a per cent are left out.
  std::vector<Section> sections;     ///< None is empty.
  compare::Measurements measurements;
  std::optional<compare::Diff> diff;
};

[[nodiscard]] Report report_on(Analysis analysis);

/// The phase that took longest, and how long.
[[nodiscard]] PhaseTime longest_phase(const Load& load);

// Words that the text and the page share.
/// The summary, and when the trouble was if it is over.
[[nodiscard]] std::string summary_text(const Verdict& verdict);
[[nodiscard]] std::string_view slow_time_title(const Report& report);
[[nodiscard]] std::string waited_text(const WakeUp& wake_up);
[[nodiscard]] std::string idle_text(const WakeUp& wake_up);

/// "624 lines, 2 skipped, from 2026-10-29 00:00:00 to 2026-10-29 01:45:10 UTC".
[[nodiscard]] std::string coverage_text(const Analysis& analysis);

/// The report for a terminal, verdict first, within 100 columns.
[[nodiscard]] std::string report_text(const Report& report, const terminal::Style& style);

/// One page that needs nothing else: no script, and no request for anything.
[[nodiscard]] std::string report_html(const Report& report);
Result<> write_html(const std::string& path, const Report& report);

/// Every number of the text report, and the rows that a later comparison needs. Its names are promises.
[[nodiscard]] std::string report_json(const Report& report);

/// What --diff prints under --json.
[[nodiscard]] std::string diff_json(const compare::Diff& diff);

}  // namespace pagewarm::report
