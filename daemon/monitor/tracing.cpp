#include "daemon/monitor/tracing.h"

#include <spdlog/spdlog.h>

#include <cmath>
#include <utility>

#include "daemon/profiler/routes.h"

namespace pagewarm::monitor {
namespace {

constexpr Duration loop_line_interval = 5s;

trace::LoopLag loop_line(const profiler::ProcessStats& stats) {
  return {
      stats.lag_p50_ms,         stats.lag_p99_ms, stats.lag_max_ms, stats.cpu_percent, stats.resident_mb.value_or(0),
      stats.heap_mb.value_or(0)};
}

/// Well above what slewing adds between two checks, or a pause between reading the two clocks.
constexpr double min_step_s = 5;

Duration calendar_offset() {
  return std::chrono::system_clock::now().time_since_epoch() - Clock::now().time_since_epoch();
}

/// What the panel asks for, and what a module imports that the panel shares with the reader.
bool is_the_panels(const http::Request& request) {
  const auto names_the_panel = [](std::string_view url) {
    url = url.substr(0, url.find('?'));
    return url.ends_with("/perf") || url.ends_with("/perf/") || url.find("/app/panel/") != std::string_view::npos;
  };
  const std::string_view referer = request.header("Referer").value_or("");
  const bool is_shared_import = referer.ends_with(".js") && referer.substr(0, referer.rfind('/')).ends_with("/app");
  return names_the_panel(request.route) || names_the_panel(referer) || is_shared_import;
}

/// Requests that only exist because someone is measuring. They would bury the ones being measured.
bool is_measuring(const http::Request& request) {
  const std::string_view route = request.route;
  return route.starts_with("/api/profiler/") || route.ends_with("/client") || route == "/api/events" ||
         route == "/api/why" || route == "/api/recent" || (route == "/api/status" && request.trusted) ||
         (!route.empty() && is_the_panels(request));
}

/// The reader fetches the heads of pages that it does not show, to learn which are wide. They would pass for quick
/// loads.
bool is_a_pages_head(const http::Summary& summary) {
  const http::Request& request = summary.request;
  return summary.status == 206 && request.header("X-Read-Ahead") == "0" &&
         request.header("X-Requested-With") == "fetch";
}

std::optional<double> optional_ms(std::optional<Duration> duration) {
  return duration ? std::optional(to_ms(*duration)) : std::nullopt;
}

}  // namespace

void write_request(trace::Tracer& tracer, const http::Summary& summary) {
  const http::Request& request = summary.request;
  const http::Phases& at = summary.phases;
  if (!at.access && !at.image.value_or(false) && is_measuring(request)) return;
  if (is_a_pages_head(summary)) return;
  const std::string masked = summary.mask != nullptr ? summary.path_for_trace() : std::string();
  tracer.write(trace::Request{
      .method = request.method,
      .path = summary.mask != nullptr ? masked : request.path,
      .status = summary.status,
      .ms = to_ms(summary.total),
      .bytes = static_cast<std::int64_t>(summary.bytes),
      .conn = summary.conn,
      .aborted = summary.aborted,
      .access = optional_ms(at.access),
      .stat = optional_ms(at.stat),
      .open = optional_ms(at.open),
      .first = optional_ms(at.first),
      .read_end = optional_ms(at.read_end),
      .disk = optional_ms(at.disk),
      .net_wait = at.access || at.upstream ? std::optional(to_ms(summary.net_wait)) : std::nullopt,
      .cache = at.cache,
      .idle_s = at.storage_idle ? std::optional(to_seconds(*at.storage_idle)) : std::nullopt,
      .user = request.user.empty() ? std::nullopt : std::optional<trace::Text>(request.user),
      .upstream = optional_ms(at.upstream),
      .image = at.image,
  });
}

Tracing::Tracing(loop::Loop& loop, trace::Tracer& tracer, StorageProbe& probe, data::Folder& data,
                 std::function<void()> write_state, trace::Writer::Options options)
    : loop_(loop),
      tracer_(tracer),
      probe_(probe),
      data_(data),
      write_state_(std::move(write_state)),
      calendar_offset_(calendar_offset()),
      clock_timer_(loop, [this] { check_clock(); }) {
  clock_timer_.every(1s);
  options.switched = [mailbox = loop.mailbox(), self = std::weak_ptr(self_)] {
    mailbox->post([self] {
      if (const auto tracing = self.lock()) (*tracing)->follow_tracer();
    });
  };
  writer_ = std::make_shared<trace::Writer>(tracer, std::move(options));
}

void Tracing::follow_tracer() {
  const bool on = tracer_.on();
  if (on == meter_.has_value()) return;
  if (on) {
    meter_.emplace(loop_, loop_line_interval, [this](const profiler::ProcessStats& stats) {
      tracer_.write(loop_line(stats));
      write_state_();
    });
    probe_.start();
  } else {
    meter_.reset();
    probe_.stop();
  }
}

void Tracing::check_clock() {
  const Duration before = std::exchange(calendar_offset_, calendar_offset());
  const double step_s = to_seconds(calendar_offset_ - before);
  if (std::abs(step_s) < min_step_s) return;
  spdlog::info("the clock has jumped {} by {:.0f} s; times in the trace follow it, and durations are not affected",
               step_s > 0 ? "forward" : "back", std::abs(step_s));
}

void Tracing::answer_switch(const http::ExchangePtr& exchange) {
  const Result<api::TraceSwitch> asked = profiler::body_as<api::TraceSwitch>(exchange);
  if (!asked) return exchange->reply_error(asked.error());
  if (!asked->on) return exchange->reply_error(400, R"(expected {"on":true} or {"on":false})");
  if (writer_->options().forced) {
    if (*asked->on) return profiler::reply_with(exchange, *asked);
    return exchange->reply_error(409, "--trace or PERF_TRACE keeps the trace on; restart pagewarmd without it");
  }
  data_.change([writer = writer_, on = *asked->on] { return writer->set_flag(on); },
               [this, exchange] { profiler::reply_with(exchange, api::TraceSwitch{tracer_.on()}); },
               [exchange](const Error& error) { exchange->reply_error(error); });
}

api::TraceStatus Tracing::status() const {
  const trace::Writer::Options& options = writer_->options();
  return {tracer_.on(), options.forced, options.folder, writer_->written(), writer_->dropped()};
}

}  // namespace pagewarm::monitor
