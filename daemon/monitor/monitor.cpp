#include "daemon/monitor/monitor.h"

#include <utility>

namespace pagewarm::monitor {

Monitor::Monitor(loop::Loop& loop, http::Router& router, http::Server& server, data::Folder& data,
                 storage::Storage& storage, library::Library& library, trace::Tracer& tracer, Options options)
    : options_(std::move(options)),
      tracer_(tracer),
      probe_(loop, storage, library, tracer,
             {options_.probe_interval, options_.storage_timeout, options_.is_near_a_reader, options_.note_io}),
      tracing_(loop, tracer, probe_, data, [this] { write_mounts(); },
               {data.path + "/perf", options_.trace_forced, options_.trace_days, options_.trace_max_bytes}),
      profiler_(loop, recorder_, options_.status, profiler::read_mode_file(data.path)),
      profiler_routes_(loop, profiler_, data),
      ingest_(tracer),
      recent_(loop, router, recorder_, [this] { return write_mounts(); }),
      reporter_(loop, "report", {.threads = 1, .queue = 32}) {
  server.observe([&tracer](const http::Summary& summary) { write_request(tracer, summary); });
  tracer.add_sink(std::bind_front(&trace::Recorder::take, &recorder_));
  tracer.add_sink(std::bind_front(&Counters::take, &counters_));
  tracer.add_sink(std::bind_front(&profiler::Profiler::take, &profiler_));

  const auto alive = [](const http::ExchangePtr& exchange) { exchange->reply_json(R"({"alive":true})"); };
  router.add("GET", "/healthz", alive, http::Access::open);
  router.add("GET", "/readyz", std::bind_front(&Monitor::answer_ready, this), http::Access::open);
  router.add("GET", "/api/status", std::bind_front(&Monitor::answer_status, this));
  router.add("GET", "/metrics", std::bind_front(&Monitor::answer_metrics, this));
  router.add("GET", "/api/profiler/capabilities", std::bind_front(&Monitor::answer_capabilities, this));
  router.add("PUT", "/api/trace", std::bind_front(&Tracing::answer_switch, &tracing_));
  router.add("GET", "/api/client", client_events(nullptr));
  router.add("POST", "/api/client", client_events(nullptr));
  router.add("POST", "/api/events", std::bind_front(&EventIngest::answer_service, &ingest_));
  profiler_routes_.add_to(router);
}

http::Handler Monitor::client_events(http::PathMask mask) {
  return [this, mask](const http::ExchangePtr& exchange) { ingest_.answer_browser(exchange, mask); };
}

api::Status Monitor::status() const {
  api::Status status = options_.status();
  status.started = started_;
  status.trace = tracing_.status();
  return status;
}

// One event for each mount that is in trouble, and one more when that is over.
api::Status Monitor::write_mounts() {
  std::set<std::string> recovered = std::exchange(troubled_mounts_, {});
  api::Status now = options_.status();
  for (const api::MountStatus& mount : now.storage) {
    const trace::MountState state{mount.point, mount.health != "ok", mount.advice};
    if (!state.stuck && !state.advice) continue;
    troubled_mounts_.insert(mount.point);
    recovered.erase(mount.point);
    tracer_.write(state);
  }
  for (const std::string& point : recovered) tracer_.write(trace::MountState{.point = point});
  return now;
}

void Monitor::answer_status(const http::ExchangePtr& exchange) const {
  const http::Request& request = exchange->request();
  exchange->reply_json(api::to_json(api::as_seen_by(status(), request.user, request.is_first_user)));
}

void Monitor::answer_ready(const http::ExchangePtr& exchange) const {
  if (options_.status().ready) return exchange->reply_json(R"({"ready":true})");
  exchange->reply_error(503, "not ready: the library is still being scanned, or is away. `pagewarm status` says which");
}

void Monitor::answer_metrics(const http::ExchangePtr& exchange) {
  profiler::reply_from(reporter_, exchange, metrics_media_type,
                       [readings = Readings{status(), counters_, ingest_.refused()}] {
                         return metrics_text(readings, profiler::read_process());
                       });
}

void Monitor::answer_capabilities(const http::ExchangePtr& exchange) {
  const bool probes = options_.probe_interval > Duration{};
  profiler::reply_from(reporter_, exchange, profiler::json_media_type,
                       [status = status(), cache = counters_.by_cache, probes] {
                         return api::Wire<api::Capabilities>::write(find_capabilities(status, cache, probes));
                       });
}

}  // namespace pagewarm::monitor
