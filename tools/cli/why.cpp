#include "tools/cli/why.h"

#include <fmt/core.h>

#include <optional>

#include "daemon/api/why.h"
#include "tools/client/client.h"
#include "tools/report/report.h"
#include "tools/report/times.h"

namespace pagewarm::cli {
namespace {

struct WhyOptions {
  client::Target target;
  std::string since = "1h";
  std::optional<std::string> html;
  bool json = false;
};

/// The daemon is told an age, since its clock may differ from this machine's.
Result<verdict::Analysis> analyse(const WhyOptions& options) {
  const std::int64_t now = epoch_ms_now();
  const Result<std::int64_t> since = report::parse_time(options.since, report::Edge::start, now);
  if (!since) return fail(Fault::invalid, "--since: " + since.error().message);
  if (*since >= now) return fail(Fault::invalid, "--since must lie in the past: give an age, such as 10m or 2h");
  auto daemon = client::Client::open(options.target);
  if (!daemon) return fail(daemon.error());
  const Result<std::string> lines =
      daemon->get(fmt::format("/api/recent?seconds={:.3f}", static_cast<double>(now - *since) / 1000));
  if (!lines && lines.error().fault == Fault::missing && !client::not_running(lines.error()))
    return fail(Fault::system, daemon->address() + " keeps no recent past. Upgrade pagewarmd, and restart it");
  if (!lines) return fail(lines.error());

  trace::Chunk chunk{{lines->begin(), lines->end()}, lines->size()};
  chunk.bytes.resize(chunk.size + trace::Chunk::padding);
  const auto parse = [&](const verdict::LineSink& sink) { trace::LineParser(sink).parse(chunk); };
  verdict::Analysis analysis = verdict::analyse_recent(parse, options.html.has_value());
  if (const Result<api::Status> status = daemon->status()) analysis.setup = api::setup_in(*status);
  return analysis;
}

Result<> explain(const WhyOptions& options) {
  Result<verdict::Analysis> analysis = analyse(options);
  if (!analysis) return fail(analysis.error());
  const report::Report found = report::report_on(std::move(*analysis));
  fmt::print("{}", options.json ? report_json(found) : report_text(found, terminal::Style(stdout)));
  return options.html ? write_html(*options.html, found) : Result<>();
}

}  // namespace

void add_why(Commands& commands) {
  auto& options = commands.keep<WhyOptions>();
  CLI::App& command = commands.add({"why", "Say why pages were slow just now, whether or not the trace was on",
                                    "pagewarm why\npagewarm why --since 10m\npagewarm why --since 1d --html why.html"},
                                   [&] { return explain(options); });
  command.add_option("--since", options.since, "How far back to look, such as 10m or 2h")
      ->type_name("AGE")
      ->capture_default_str();
  add_json_flag(command, options.json);
  command.add_option("--html", options.html, "Also write the report as one page, with a timeline")->type_name("FILE");
  add_target_options(command, options.target);
}

}  // namespace pagewarm::cli
