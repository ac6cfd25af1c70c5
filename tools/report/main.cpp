#include "tools/report/command.h"
#include "tools/terminal/command_line.h"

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
