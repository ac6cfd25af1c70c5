#include "tools/cli/trace.h"

#include <fmt/core.h>

#include <thread>

#include "base/escape.h"
#include "daemon/api/profiler.h"
#include "tools/client/client.h"
#include "tools/terminal/shell_word.h"

namespace pagewarm::cli {
namespace {

struct TraceOptions {
  client::Target target;
  std::string state;
  bool json = false;
};

/// Returns once the trace has followed, so that the next request is sure to be in it, or out of it.
Result<api::TraceStatus> switch_trace(client::Client& daemon, bool on) {
  const auto reply = daemon.put("/api/trace", api::Wire<api::TraceSwitch>::write({on}));
  if (!reply) return fail(reply.error());
  for (const TimePoint deadline = Clock::now() + 10s; Clock::now() < deadline; std::this_thread::sleep_for(50ms)) {
    const Result<api::Status> status = daemon.status();
    if (!status) return fail(status.error());
    if (status->trace.on == on) return status->trace;
  }
  return fail(Fault::timeout, "the trace did not follow within 10 s. See the daemon's log.");
}

Result<api::TraceStatus> current_trace(client::Client& daemon) {
  const Result<api::Status> status = daemon.status();
  if (!status) return fail(status.error());
  return status->trace;
}

void print_trace(const api::TraceStatus& trace, bool json) {
  if (json) {
    std::string folder;
    append_json_string(folder, trace.folder);
    fmt::print("{{\"on\":{},\"forced\":{},\"folder\":{}}}\n", trace.on, trace.forced, folder);
  } else {
    fmt::print("The trace is {}: perf-report {}\n",
               trace.on ? "on. Read some pages, then run" : "off. For what it recorded, run",
               terminal::shell_word(trace.folder));
  }
}

Result<> run_trace(const TraceOptions& options) {
  auto daemon = client::Client::open(options.target);
  if (!daemon) return fail(daemon.error());
  const auto trace = options.state.empty() ? current_trace(*daemon) : switch_trace(*daemon, options.state == "on");
  if (!trace) return fail(trace.error());
  print_trace(*trace, options.json);
  return {};
}

}  // namespace

void add_trace(Commands& commands) {
  auto& options = commands.keep<TraceOptions>();
  CLI::App& command = commands.add({"trace", "Start or stop recording where the time goes, for perf-report",
                                    "pagewarm trace on\npagewarm trace off"},
                                   [&] { return run_trace(options); });
  command.add_option("STATE", options.state, "on or off. Without it, say whether the trace is on")
      ->transform(CLI::IsMember({"on", "off"}, CLI::ignore_case).description(""))
      ->type_name("");
  add_json_flag(command, options.json);
  add_target_options(command, options.target);
}

}  // namespace pagewarm::cli
