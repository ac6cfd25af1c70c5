#include <fmt/core.h>

#include <cstdio>
#include <random>
#include <thread>
#include <utility>

#include "base/escape.h"
#include "base/numbers.h"
#include "base/result.h"
#include "tools/bench/catalogue.h"
#include "tools/bench/interrupt.h"
#include "tools/bench/report.h"
#include "tools/bench/settings.h"
#include "tools/bench/source.h"
#include "tools/compare/saved_report.h"
#include "tools/terminal/command_line.h"
#include "tools/terminal/progress_bar.h"

namespace pagewarm::bench {
namespace {

Result<> check_call(const Settings& settings) {
  constexpr std::size_t max_in_flight = 512, max_chapters = 100'000;
  if (settings.daemon.url.empty() && settings.urls.empty() && settings.files.empty()) {
    return fail(Fault::invalid, "say what to read: --url URL, --urls FILE or --files DIR\nSee perf-bench --help.");
  }
  if (settings.ab && !settings.files.empty()) {
    return fail(Fault::invalid,
                "--ab turns read-ahead off with a header, and --files sends none.\nSave a run with the daemon stopped "
                "(--json), and give it to a run with the daemon started (--baseline).");
  }
  if (settings.in_order && settings.chapters < 2) {
    return fail(Fault::invalid, "--in-order measures going on to the next chapter, so it needs --chapters 2 or more");
  }
  if (settings.max_in_flight() > max_in_flight) {
    return fail(Fault::invalid, fmt::format("--readers and --ahead come to {} pages at once, and the limit is {}",
                                            settings.max_in_flight(), max_in_flight));
  }
  if (settings.chapters_wanted() > max_chapters) {
    return fail(Fault::invalid,
                fmt::format("--readers, --chapters and --rounds come to {} chapters, and the limit is {}",
                            settings.chapters_wanted(), max_chapters));
  }
  return {};
}

Result<Draw> find_chapters(const Settings& settings, const Source& source) {
  terminal::ProgressBar bar("Finding chapters", !settings.quiet);
  const std::size_t wanted = settings.draws_wanted();
  const auto show = [&](std::size_t found) { bar.update(static_cast<double>(found) / static_cast<double>(wanted)); };
  Result<Draw> draw =
      draw_chapters(*source.catalogue, {wanted, settings.pages, settings.seed, show, settings.chapters_in_a_draw()});
  if (!draw || !draw->chapters.empty()) return draw;
  return fail(Fault::missing, fmt::format("{} has no {}{}{}", source.name,
                                          settings.in_order ? "two chapters in a row" : "folder or archive of pages",
                                          draw->unreadable > 0 ? " that can be read: " : "", draw->first_problem));
}

/// To a watching daemon, many chapters opened in a row are a library scan, which ends after eight quiet seconds.
void outwait_search(const Settings& settings, const Draw& draw) {
  constexpr std::size_t scan_listings = 10;
  constexpr int steps = 90;
  if (settings.files.empty() || settings.think_ms == 0 || draw.listings < scan_listings) return;
  terminal::ProgressBar bar("Pausing, so that a daemon does not take the readers for a scan", !settings.quiet);
  for (int step = 0; step < steps; ++step) {
    bar.update(static_cast<double>(step) / steps);
    std::this_thread::sleep_for(100ms);
  }
}

std::vector<std::string> warnings_before(const Settings& settings, const Draw& draw,
                                         const std::optional<api::Status>& daemon) {
  std::vector<std::string> warnings;
  if (draw.chapters.size() < settings.draws_wanted()) {
    warnings.push_back(fmt::format(
        "the library runs out: this run needs {} and found {}. Chapters that are read again are warm, and look "
        "too fast. Lower --readers, --chapters or --rounds.",
        settings.in_order ? counted(settings.draws_wanted(), "row of chapters", "rows of chapters")
                          : counted(settings.draws_wanted(), "chapter"),
        draw.chapters.size()));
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
  const auto keep_going = [&](double done, std::size_t round, const Counts& counts) {
    bar.update(done, fmt::format("round {} of {}, {}, {}", round + 1, settings.rounds, counted(counts.pages, "page"),
                                 counted(counts.errors, "error")));
    return !is_interrupted();
  };
  catch_interrupt();
  return run_rounds(settings, draw.chapters, *source.fetcher, {[&] { return source.daemon_status(); }, keep_going});
}

Result<std::optional<compare::Measurements>> baseline_for(const Settings& settings) {
  if (settings.baseline.empty()) return std::nullopt;
  Result<compare::Measurements> baseline = compare::read_report(settings.baseline, tool_name);
  if (!baseline) return fail(baseline.error());
  return std::move(*baseline);
}

/// All of perf-bench: the report goes to stdout, and progress and warnings to stderr.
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

constexpr const char* examples = R"(
perf-bench --url http://localhost:8484
perf-bench --url http://localhost:8484 --ab             what read-ahead gains
perf-bench --url http://localhost:8484 --ab --in-order  and at a change of chapter
perf-bench --url http://nas:8484 --user NAME --password-env PASSWORD
perf-bench --urls komga.txt --json > before.json        any server; then change something, and
perf-bench --urls komga.txt --baseline before.json
perf-bench --files /mnt/nas/comics                      as Komga or Kavita would read it
)";

void add_source_options(CLI::App& app, Settings& settings) {
  app.option_defaults()->group("What to read");
  client::Target& daemon = settings.daemon;
  auto* url = app.add_option("--url", daemon.url, "A pagewarmd")->type_name("URL");
  auto* urls = app.add_option("--urls", settings.urls, "Any server: page URLs, with a blank line between chapters");
  auto* files = app.add_option("--files", settings.files, "The library itself, as a neighbouring service reads it");
  urls->type_name("FILE")->excludes(url);
  files->type_name("DIR")->excludes(url, urls);
  auto* user = app.add_option("--user", daemon.user, "Sign in with HTTP Basic")->type_name("NAME");
  auto* password = app.add_option("--password-env", daemon.password_env, "The variable that holds the password");
  password->type_name("VAR")->needs(user);
  user->needs(password);
  app.add_option("--data", daemon.data, "With --urls or --files: the DATA of a daemon whose reads to count")
      ->type_name("DIR")
      ->excludes(url);
}

template <class Number>
void add_number(CLI::App& app, const std::string& flag, const std::string& unit, Number& number, int min, int max,
                const std::string& description) {
  app.add_option(flag, number, fmt::format("{} (default: {})", description, number))
      ->type_name(unit)
      ->check(CLI::Range(min, max).description(""));
}

void add_method_options(CLI::App& app, Settings& settings) {
  app.option_defaults()->group("How");
  add_number(app, "--readers", "N", settings.readers, 1, 512, "Readers at once");
  add_number(app, "--chapters", "N", settings.chapters, 1, 1000, "Chapters for each reader in a round");
  add_number(app, "--pages", "N", settings.pages, 1, 1'000'000, "Pages of each chapter, at most");
  add_number(app, "--think", "MS", settings.think_ms, 0, 3'600'000, "Time spent looking at a page");
  add_number(app, "--ahead", "N", settings.ahead, 0, 511, "Pages that a reader preloads");
  add_number(app, "--rounds", "N", settings.rounds, 1, 1000, "Rounds; with fewer than 6, no change is established");
  add_number(app, "--timeout", "SECONDS", settings.timeout_s, 1, 3600, "After this, a page is an error");
  app.add_option("--seed", settings.seed, "Draw the same chapters as an earlier run (default: random)")->type_name("N");
  app.add_flag("--in-order", settings.in_order, "Each reader goes on to the next chapter, as people do");
  app.add_flag("--ab", settings.ab, "Read each round twice: with read-ahead, and without");
  app.add_option("--max-load", settings.max_load, "Set aside rounds with a higher load average")
      ->type_name("N")
      ->check(CLI::Range(0.0, 1e6).description(""));
}

void add_output_options(CLI::App& app, Settings& settings) {
  app.option_defaults()->group("Output");
  app.add_flag("--json", settings.json, "Print the report as JSON");
  app.add_option("--baseline", settings.baseline, "Compare with a report that --json saved")->type_name("REPORT.json");
  app.add_flag("--quiet", settings.quiet, "Show no progress bar");
  app.option_defaults()->group("Options");
}

}  // namespace
}  // namespace pagewarm::bench

int main(int argc, char** argv) {
  using namespace pagewarm;
  CLI::App app{"Simulates readers who page through chapters, and says how long they look at blank pages.",
               "perf-bench"};
  bench::Settings settings{.seed = std::random_device()() % 1'000'000};
  bench::add_source_options(app, settings);
  bench::add_method_options(app, settings);
  bench::add_output_options(app, settings);
  terminal::set_examples(app, bench::examples);
  return terminal::run(app, argc, argv, [&] { return bench::run_bench(settings); });
}
