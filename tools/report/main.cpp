#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/escape.h"
#include "base/result.h"
#include "tools/compare/diff_text.h"
#include "tools/compare/saved_report.h"
#include "tools/report/reading.h"
#include "tools/report/report.h"
#include "tools/report/times.h"
#include "tools/terminal/command_line.h"
#include "tools/terminal/progress_bar.h"

namespace pagewarm::report {
namespace {

/// perf-report's command line, as typed.
struct Command {
  std::vector<std::string> paths;
  std::optional<std::string> since, until, html, baseline;
  std::optional<double> slow_ms;
  bool json = false;
  std::vector<std::string> diff;  ///< Two saved reports to compare, in place of reading a trace.
};

Result<> compare_saved(const Command& command) {
  if (!command.paths.empty() || command.since || command.until || command.slow_ms || command.html || command.baseline) {
    return fail(Fault::invalid,
                "--diff takes two saved reports, and no other option but --json. To compare a trace with a saved "
                "report, use --baseline.");
  }
  const auto before = compare::read_report(command.diff[0]);
  if (!before) return fail(before.error());
  const auto after = compare::read_report(command.diff[1], before->tool);
  if (!after) return fail(after.error());
  const auto diff = compare::compare(*before, *after);
  if (!diff) return fail(diff.error());
  fmt::print("{}", command.json ? diff_json(*diff) : compare::diff_text(*diff, terminal::Style(stdout)));
  return {};
}

Result<> read_time(std::string_view flag, const std::optional<std::string>& text, Edge edge, std::int64_t& time) {
  if (!text) return {};
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  const auto parsed = parse_time(*text, edge, now.time_since_epoch().count());
  if (!parsed) return fail(Fault::invalid, fmt::format("{}: {}", flag, parsed.error().message));
  time = *parsed;
  return {};
}

Result<Options> options_of(const Command& command) {
  if (command.paths.empty()) {
    return fail(Fault::invalid,
                "name a trace: DATA, DATA/perf, a file, or - for standard input.\nSee perf-report --help.");
  }
  Options options{.timelines = command.html.has_value()};
  const double slow_ms = command.slow_ms.value_or(options.slow_ms);
  if (std::isnan(slow_ms) || slow_ms < 0 || slow_ms > 1e9)
    return fail(Fault::invalid, "--slow takes milliseconds, such as 300");
  options.slow_ms = static_cast<float>(slow_ms);
  if (auto read = read_time("--since", command.since, Edge::start, options.since); !read) return fail(read.error());
  if (auto read = read_time("--until", command.until, Edge::end, options.until); !read) return fail(read.error());
  if (options.since >= options.until) return fail(Fault::invalid, "--since must be earlier than --until");
  return options;
}

/// /tmp is often memory, and a container may be able to write nowhere but beside the trace.
std::vector<std::string> temporary_folders(const Inputs& inputs) {
  std::vector<std::string> folders{"/var/tmp", "/tmp"};
  if (const char* chosen = std::getenv("TMPDIR"); chosen != nullptr && *chosen != '\0')
    folders.insert(folders.begin(), chosen);
  const std::filesystem::path first = inputs.files.front().path;
  if (first != "-") folders.push_back(first.has_parent_path() ? first.parent_path() : ".");
  return folders;
}

/// `--html DATA/perf/*.jsonl` would take the first trace for the page.
Result<> check_page_path(const Command& command, const Inputs& inputs) {
  const std::string& page = *command.html;
  const auto is_page = [&](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::equivalent(path, page, ignored);
  };
  if (page.ends_with(".jsonl") || page.ends_with(".jsonl.gz") || is_page(command.baseline.value_or("")) ||
      std::ranges::any_of(inputs.files, is_page, &InputFile::path)) {
    return fail(Fault::invalid,
                fmt::format("--html would overwrite {}. Give it a name such as report.html.", printable(page)));
  }
  return {};
}

Result<Report> make_report(const Command& command, Options options) {
  const auto inputs = find_inputs(command.paths);
  if (!inputs) return fail(inputs.error());
  if (command.html) {
    if (auto checked = check_page_path(command, *inputs); !checked) return fail(checked.error());
  }
  terminal::ProgressBar bar("Reading the trace");
  options.progress = [&](double done) { bar.update(done); };
  options.temporary_folders = temporary_folders(*inputs);
  auto analysis = analyse(*inputs, options);
  if (!analysis) return fail(analysis.error());
  return report_on(std::move(*analysis));
}

/// Results go to stdout; warnings and progress go to stderr.
Result<> run(const Command& command) {
  if (!command.diff.empty()) return compare_saved(command);
  const auto options = options_of(command);
  if (!options) return fail(options.error());
  const auto baseline =
      command.baseline ? compare::read_report(*command.baseline, "perf-report") : Result<compare::Measurements>();
  if (!baseline) return fail(baseline.error());

  auto report = make_report(command, *options);
  if (!report) return fail(report.error());
  for (const std::string& warning : report->analysis.warnings) fmt::print(stderr, "perf-report: {}\n", warning);
  if (command.baseline) {
    auto diff = compare::compare(*baseline, report->measurements);
    if (!diff) return fail(diff.error());
    report->diff = std::move(*diff);
  }
  fmt::print("{}", command.json ? report_json(*report) : report_text(*report, terminal::Style(stdout)));
  return command.html ? write_html(*command.html, *report) : Result<>();
}

}  // namespace
}  // namespace pagewarm::report

int main(int argc, char** argv) {
  using namespace pagewarm;
  CLI::App app{"Says why pages were slow, from pagewarm's trace: what is slow, how we know, and what to change.",
               "perf-report"};
  report::Command command;
  app.add_option("PATH", command.paths, "DATA, DATA/perf, a trace file (gzipped too), or - for stdin")->type_name("");
  app.add_option("--since", command.since, "Start here: 2026-10-29T18:00Z, a date (UTC), or an age such as 2h")
      ->type_name("TIME");
  app.add_option("--until", command.until, "End here. A date alone includes that day")->type_name("TIME");
  app.add_option("--slow", command.slow_ms, "A page load is slow from this many milliseconds (300)")->type_name("MS");
  app.add_flag("--json", command.json, "Print JSON, which can be kept as a baseline");
  app.add_option("--html", command.html, "Also write the report as one page, with a timeline")->type_name("FILE");
  app.add_option("--baseline", command.baseline, "Compare with a report that --json saved")->type_name("REPORT.json");
  app.add_option("--diff", command.diff, "Compare two saved reports, of this tool or perf-bench: before, after")
      ->expected(2)
      ->type_name("REPORT.json");
  terminal::set_examples(app, R"(
perf-report /var/lib/pagewarm --since 2h
perf-report /data --html report.html
perf-report /data --until 2026-10-29 --json > before.json
perf-report /data --since 2026-10-30 --baseline before.json
perf-report --diff before.json after.json
ssh nas cat /data/perf/trace-2026-10-29.jsonl | perf-report -
)");
  return terminal::run(app, argc, argv, [&] { return report::run(command); });
}
