#include "daemon/monitor/monitor.h"

#include <utility>

#include "daemon/monitor/capabilities.h"
#include "daemon/monitor/clock_watch.h"
#include "daemon/monitor/data_chores.h"
#include "daemon/monitor/intake.h"
#include "daemon/monitor/metrics.h"
#include "daemon/monitor/mode_file.h"
#include "daemon/monitor/probe.h"
#include "daemon/monitor/profiler.h"
#include "daemon/monitor/profiler_routes.h"
#include "daemon/monitor/replies.h"
#include "daemon/monitor/requests.h"
#include "daemon/monitor/tracing.h"

namespace pagewarm::monitor {

struct Monitor::Parts {
  Parts(loop::Loop& loop, loop::StoragePools& pools, storage::Storage& storage, library::Library& library,
        trace::Tracer& tracer, Options given)
      : options(std::move(given)),
        requests(tracer),
        probe(loop, pools, storage, library, tracer,
              {options.probe_interval, options.storage_timeout, options.is_near_a_reader}),
        clock_watch(loop),
        chores(loop),
        tracing(loop, tracer, probe, chores,
                {options.data + "/perf", options.trace_forced, options.trace_days, options.trace_max_bytes}),
        profiler(loop, requests, options.status, read_mode_file(options.data)),
        profiler_routes(loop, profiler, chores, options.data),
        intake(tracer, [this](const trace::Frames& frames) { profiler.saw_frames(frames); }),
        reporter(loop, "report", {.threads = 1, .queue = 32}) {}

  [[nodiscard]] api::Status status() const {
    api::Status status = options.status();
    status.trace = tracing.status();
    return status;
  }

  void answer_status(const http::ExchangePtr& exchange) const {
    const http::Request& request = exchange->request();
    exchange->reply_json(api::to_json(api::as_seen_by(status(), request.user, request.is_first_user)));
  }

  void answer_ready(const http::ExchangePtr& exchange) const {
    if (options.status().ready) return exchange->reply_json(R"({"ready":true})");
    exchange->reply_error(503,
                          "not ready: the library is still being scanned, or is away. `pagewarm status` says which");
  }

  void answer_metrics(const http::ExchangePtr& exchange) {
    Readings readings{status(), requests.totals(), probe.totals(), intake.refused()};
    reply_from(reporter, exchange, metrics_media_type,
               [readings = std::move(readings)] { return metrics_text(readings, read_process()); });
  }

  void answer_capabilities(const http::ExchangePtr& exchange) {
    reply_from(reporter, exchange, json_media_type,
               [status = status(), cache = requests.totals().by_cache, probes = options.probe_interval > Duration{}] {
                 return api::Wire<api::Capabilities>::write(find_capabilities(status, cache, probes));
               });
  }

  const Options options;
  Requests requests;
  StorageProbe probe;
  ClockWatch clock_watch;
  DataChores chores;
  Tracing tracing;
  Profiler profiler;
  ProfilerRoutes profiler_routes;
  Intake intake;
  loop::WorkerPool reporter;  ///< For replies that read /proc.
};

Monitor::Monitor(loop::Loop& loop, http::Router& router, http::Server& server, loop::StoragePools& pools,
                 storage::Storage& storage, library::Library& library, trace::Tracer& tracer, Options options)
    : parts_(std::make_unique<Parts>(loop, pools, storage, library, tracer, std::move(options))) {
  using http::ExchangePtr;
  Parts* parts = parts_.get();
  server.observe([parts](const http::Summary& summary) { parts->requests.observe(summary); });

  router.add("GET", "/healthz", [](const ExchangePtr& e) { e->reply_json(R"({"alive":true})"); }, http::Access::open);
  router.add("GET", "/readyz", [parts](const ExchangePtr& e) { parts->answer_ready(e); }, http::Access::open);
  router.add("GET", "/api/status", [parts](const ExchangePtr& e) { parts->answer_status(e); });
  router.add("GET", "/metrics", [parts](const ExchangePtr& e) { parts->answer_metrics(e); });
  router.add("GET", "/api/profiler/capabilities", [parts](const ExchangePtr& e) { parts->answer_capabilities(e); });
  router.add("PUT", "/api/trace", [parts](const ExchangePtr& e) { parts->tracing.answer_switch(e); });
  router.add("GET", "/api/client", client_events(nullptr));
  router.add("POST", "/api/client", client_events(nullptr));
  router.add("POST", "/api/events", [parts](const ExchangePtr& e) { parts->intake.answer_service(e); });
  parts->profiler_routes.add_to(router);
}

Monitor::~Monitor() = default;

http::Handler Monitor::client_events(http::PathMask mask) {
  return [parts = parts_.get(), mask](const http::ExchangePtr& e) { parts->intake.answer_browser(e, mask); };
}

void Monitor::end_streams() { parts_->profiler_routes.end_streams(); }

bool Monitor::flush(Duration limit) { return parts_->tracing.flush(limit); }

}  // namespace pagewarm::monitor
