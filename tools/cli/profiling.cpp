#include "tools/cli/profiling.h"

#include "base/text.h"
#include "tools/cli/live/profile.h"
#include "tools/cli/live/samples.h"
#include "tools/cli/live/top.h"

namespace pagewarm::cli {
namespace {

void add_profile(Commands& commands) {
  auto& options = commands.keep<live::ProfileOptions>();
  CLI::App& group = commands.add({"profile", "Record where the daemon's time goes, with no names in the result",
                                  "pagewarm profile start\npagewarm profile hotspots\npagewarm profile stop"});
  const auto add = [&](const Help& help, Result<> (*action)(const live::ProfileOptions&)) -> CLI::App& {
    CLI::App& command = commands.add(group, help, [&options, action] { return action(options); });
    add_json_flag(command, options.json);
    add_target_options(command, options.target);
    return command;
  };

  CLI::App& start = add({"start", "Start a session, which records in any mode",
                         "pagewarm profile start\npagewarm profile start --interval 250 --spans 50000"},
                        live::start_session);
  const auto add_number = [&](const char* flag, std::int64_t& value, const char* unit, const char* meaning) {
    start.add_option(flag, value, meaning)->type_name(unit)->capture_default_str();
  };
  add_number("--interval", options.session.interval_ms, "MS", "Time between process samples");
  add_number("--spans", options.session.spans, "N", "How many spans and events to keep");
  add_number("--markers", options.session.markers, "N", "How many markers to keep");
  add_number("--process", options.session.process, "N", "How many process samples to keep");

  add({"stop", "Stop the session, and keep what it recorded", "pagewarm profile stop"}, live::stop_session);
  add({"reset", "Forget what has been recorded", "pagewarm profile reset"}, live::reset_samples);
  add({"mode", "Show or change what measure points do, now and after a restart",
       "pagewarm profile mode\npagewarm profile mode full"},
      live::change_mode)
      .add_option("MODE", options.mode, "off, signpost or full");
  add({"mark", "Put a marker among the samples", "pagewarm profile mark \"switched to Wi-Fi\""}, live::add_mark)
      .add_option("NOTE", options.note, "Your own words, which `samples` shows");
  add({"samples", "Print what the rings hold",
       "pagewarm profile samples\npagewarm profile samples --json --cursor 1200"},
      live::print_samples)
      .add_option("--cursor", options.cursor, "Only what is new since the call that gave this cursor")
      ->type_name("N");
  add({"hotspots", "Print the 20 measure points with the highest p95",
       "pagewarm profile hotspots\npagewarm profile hotspots --json > baseline.json"},
      live::print_hotspots);
  add({"capabilities", "Print what can be measured here, and why the rest cannot", "pagewarm profile capabilities"},
      live::print_capabilities);
}

void add_top(Commands& commands) {
  auto& options = commands.keep<live::TopOptions>();
  CLI::App& top = commands.add({"top", "Watch page times, readers and hotspots; q quits and r resets",
                                "pagewarm top\npagewarm top --once > for-the-bug-report.txt"},
                               [&] { return live::run_top(options); });
  top.add_flag("--once", options.once, "Watch for a moment, print one screen and exit, as it does in a pipe");
  top.add_flag("--names", options.names, "Show which chapters are being read, and the mounts' paths");
  add_target_options(top, options.target);
}

void add_tail(Commands& commands) {
  auto& options = commands.keep<live::TailOptions>();
  CLI::App& tail = commands.add({"tail", "Print page loads, read-ahead, scans and markers as they happen",
                                 "pagewarm tail\npagewarm tail --slow 300\npagewarm tail --json | jq .name"},
                                [&] { return live::run_tail(options); });
  tail.add_option("--slow", options.slow_ms, "Only what took at least this long, and markers")
      ->type_name("MS")
      ->check([](const std::string& text) -> std::string {
        return parse_number<double>(text).value_or(-1) >= 0 ? "" : "it takes milliseconds, such as 300";
      });
  tail.add_flag("--all", options.all, "Also a load's phases, background work under 100 ms, and process samples");
  add_json_flag(tail, options.json);
  add_target_options(tail, options.target);
}

}  // namespace

void add_profiling(Commands& commands) {
  add_top(commands);
  add_tail(commands);
  add_profile(commands);
}

}  // namespace pagewarm::cli
