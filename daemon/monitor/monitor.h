#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>

#include "daemon/http/server.h"
#include "daemon/monitor/event_ingest.h"
#include "daemon/monitor/metrics.h"
#include "daemon/monitor/recent.h"
#include "daemon/monitor/tracing.h"
#include "daemon/profiler/routes.h"

namespace pagewarm::monitor {

/// Everything that says how the daemon is doing: the trace with its probes, the health checks, status, the recent past,
/// the profiler and the metrics. It becomes the server's observer, and gives the tracer its sinks. Loop thread only.
class Monitor {
 public:
  struct Options {
    bool trace_forced = false;  ///< On, whatever the flag file says.
    int trace_days = 14;
    std::uint64_t trace_max_bytes = 256 << 20;
    Duration probe_interval = 60s;  ///< Zero is never.
    Duration storage_timeout = 60s;
    /// The daemon's status, but for `started` and `trace`. Neither function is called before the loop runs.
    std::function<api::Status()> status;
    std::function<bool(const storage::Path&)> is_near_a_reader;
    /// Says that the path's mount is being read, and gives how long it had been unused.
    std::function<Duration(const storage::Path&)> note_io;
  };

  /// Reads DATA, so make it before the loop runs.
  Monitor(loop::Loop& loop, http::Router& router, http::Server& server, data::Folder& data, storage::Storage& storage,
          library::Library& library, trace::Tracer& tracer, Options options);

  /// What `/api/client` does, GET and POST alike, for another router. `mask` is applied to each `path`.
  [[nodiscard]] http::Handler client_events(http::PathMask mask);

  void set_users(const api::Users& users) { recent_.set_users(users); }

  /// Ends the replies that would otherwise go on for ever. Call it when shutdown begins.
  void end_streams() { profiler_routes_.end_streams(); }
  /// Blocks until the trace is on disk. False if that takes longer than `limit`.
  bool flush(Duration limit) { return tracing_.flush(limit); }

 private:
  [[nodiscard]] api::Status status() const;
  /// Gives the status that it went by.
  api::Status write_mounts();
  void answer_status(const http::ExchangePtr& exchange) const;
  void answer_ready(const http::ExchangePtr& exchange) const;
  void answer_metrics(const http::ExchangePtr& exchange);
  void answer_capabilities(const http::ExchangePtr& exchange);

  const Options options_;
  const std::int64_t started_ = epoch_ms_now();
  trace::Tracer& tracer_;
  std::set<std::string> troubled_mounts_;  ///< By their latest events.
  Counters counters_;
  trace::Recorder recorder_;
  StorageProbe probe_;
  Tracing tracing_;
  profiler::Profiler profiler_;
  profiler::Routes profiler_routes_;
  EventIngest ingest_;
  RecentPast recent_;
  loop::WorkerPool reporter_;  ///< For replies that read /proc.
};

}  // namespace pagewarm::monitor
