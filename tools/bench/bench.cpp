#include "tools/bench/bench.h"

#include <fmt/core.h>

#include <cstdio>
#include <thread>
#include <utility>

#include "base/escape.h"
#include "base/numbers.h"
#include "tools/bench/draw.h"
#include "tools/bench/figures.h"
#include "tools/bench/interrupt.h"
#include "tools/bench/report.h"
#include "tools/bench/source.h"
#include "tools/compare/saved_report.h"
#include "tools/terminal/progress_bar.h"

namespace pagewarm::bench {
namespace {

Result<> check_call(const Settings& settings) {
  constexpr std::size_t most_at_once = 512, most_chapters = 100'000;
  if (settings.daemon.url.empty() && settings.urls.empty() && settings.files.empty()) {
    return fail(Fault::invalid, "say what to read: --url URL, --urls FILE or --files DIR\nSee perf-bench --help.");
  }
  if (settings.ab && !settings.files.empty()) {
    return fail(Fault::invalid,
                "--ab turns read-ahead off with a header, and --files sends none.\nSave a run with the daemon stopped "
                "(--json), and give it to a run with the daemon started (--baseline).");
  }
  if (settings.most_at_once() > most_at_once) {
    return fail(Fault::invalid, fmt::format("--readers and --ahead come to {} pages at once, and the limit is {}",
                                            settings.most_at_once(), most_at_once));
  }
  if (settings.chapters_wanted() > most_chapters) {
    return fail(Fault::invalid,
                fmt::format("--readers, --chapters and --rounds come to {} chapters, and the limit is {}",
                            settings.chapters_wanted(), most_chapters));
  }
  return {};
}

Result<Draw> find_chapters(const Settings& settings, const Source& source) {
  terminal::ProgressBar bar("Finding chapters", !settings.quiet);
  const std::size_t wanted = settings.chapters_wanted();
  const auto show = [&](std::size_t found) { bar.update(static_cast<double>(found) / static_cast<double>(wanted)); };
  Result<Draw> draw = draw_chapters(*source.catalogue, {wanted, settings.pages, settings.seed, show});
  if (!draw || !draw->chapters.empty()) return draw;
  return fail(Fault::missing, fmt::format("{} has no folder or archive of pages{}{}", source.name,
                                          draw->unreadable > 0 ? " that can be read: " : "", draw->first_problem));
}

/// To a watching daemon, many folders listed in a row are a library scan, and it stands back until ten seconds after.
void outwait_search(const Settings& settings, const Draw& draw) {
  constexpr std::size_t looks_like_a_scan = 20;
  constexpr int steps = 110;
  if (settings.files.empty() || settings.think_ms == 0 || draw.looks < looks_like_a_scan) return;
  terminal::ProgressBar bar("Pausing, so that a daemon does not take the readers for a scan", !settings.quiet);
  for (int step = 0; step < steps; ++step) {
    bar.update(static_cast<double>(step) / steps);
    std::this_thread::sleep_for(100ms);
  }
}

std::vector<std::string> warnings_before(const Settings& settings, const Draw& draw,
                                         const std::optional<api::Status>& daemon) {
  std::vector<std::string> warnings;
  if (draw.chapters.size() < settings.chapters_wanted()) {
    warnings.push_back(fmt::format(
        "the library runs out: this run needs {} and found {}. Chapters that are read again are warm, and look "
        "too fast. Lower --readers, --chapters or --rounds.",
        counted(settings.chapters_wanted(), "chapter"), draw.chapters.size()));
  }
  if (draw.unreadable > 0) {
    warnings.push_back(fmt::format("left out {} that could not be listed: {}",
                                   counted(draw.unreadable, "chapter or folder", "chapters or folders"),
                                   draw.first_problem));
  }
  if (settings.ab && daemon && !daemon->read_ahead.on) {
    warnings.emplace_back("the daemon runs without read-ahead, so both legs of --ab measure the same thing");
  }
  return warnings;
}

void warn(const std::vector<std::string>& warnings) {
  const terminal::Style style(stderr);
  for (const std::string& warning : warnings)
    fmt::print(stderr, "perf-bench: {} {}\n", style.warning("warning:"), warning);
}

std::map<std::string, std::string> facts_of(const Source& source, const std::optional<api::Status>& daemon) {
  std::map<std::string, std::string> facts = machine_facts();
  facts["source"] = source.name;
  if (!daemon) return facts;
  facts["daemonVersion"] = printable(daemon->version);
  facts["readAhead"] = daemon->read_ahead.on ? "on" : "off";
  facts["trace"] = daemon->trace.on ? "on" : "off";
  return facts;
}

std::vector<Round> read_rounds(const Settings& settings, const Source& source, const Draw& draw) {
  terminal::ProgressBar bar("Reading", !settings.quiet);
  const auto goes_on = [&](double done, std::size_t round, const Counts& counts) {
    bar.update(done, fmt::format("round {} of {}, {}, {}", round + 1, settings.rounds, counted(counts.pages, "page"),
                                 counted(counts.errors, "error")));
    return !is_interrupted();
  };
  catch_interrupt();
  return run_rounds(settings, draw.chapters, *source.fetcher, {[&] { return source.daemon_status(); }, goes_on});
}

Result<std::optional<compare::Measurements>> baseline_for(const Settings& settings) {
  if (settings.baseline.empty()) return std::nullopt;
  Result<compare::Measurements> baseline = compare::read_report(settings.baseline, tool_name);
  if (!baseline) return fail(baseline.error());
  return std::move(*baseline);
}

}  // namespace

Result<> run_bench(const Settings& settings) {
  if (Result<> checked = check_call(settings); !checked) return checked;
  const auto baseline = baseline_for(settings);
  if (!baseline) return fail(baseline.error());
  const Result<Source> source = Source::open(settings);
  if (!source) return fail(source.error());
  const Result<Draw> draw = find_chapters(settings, *source);
  if (!draw) return fail(draw.error());

  const std::optional<api::Status> daemon = source->daemon_status();
  const std::vector<std::string> early = warnings_before(settings, *draw, daemon);
  warn(early);
  outwait_search(settings, *draw);
  Result<Report> report =
      make_report(settings, read_rounds(settings, *source, *draw), facts_of(*source, daemon), *baseline);
  if (!report) return fail(report.error());

  warn(report->warnings);
  report->warnings.insert(report->warnings.begin(), early.begin(), early.end());
  fmt::print("{}", settings.json ? report_json(*report) : report_text(*report, terminal::Style(stdout)));
  return {};
}

}  // namespace pagewarm::bench
