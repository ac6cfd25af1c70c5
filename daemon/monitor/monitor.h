#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "base/time.h"
#include "daemon/api/status.h"
#include "daemon/http/router.h"
#include "daemon/http/server.h"
#include "daemon/loop/storage_pools.h"
#include "readahead/library/library.h"
#include "trace/tracer.h"

namespace pagewarm::monitor {

/// Everything that says how the daemon is doing: the trace with its probes, the health checks, status, the profiler
/// and the metrics. It becomes the server's observer. Loop thread only.
class Monitor {
 public:
  struct Options {
    std::string data;           ///< DATA.
    bool trace_forced = false;  ///< On, whatever the flag file says.
    int trace_days = 14;
    std::uint64_t trace_max_bytes = 256 << 20;
    Duration probe_interval = 60s;  ///< Zero is never.
    Duration storage_timeout = 60s;
    /// The daemon's status, but for `trace`. Neither function is called before the loop runs.
    std::function<api::Status()> status;
    std::function<bool(const storage::Path&)> is_near_a_reader;
  };

  /// Reads DATA, so make it before the loop runs.
  Monitor(loop::Loop& loop, http::Router& router, http::Server& server, loop::StoragePools& pools,
          storage::Storage& storage, library::Library& library, trace::Tracer& tracer, Options options);
  ~Monitor();

  /// What `/api/client` does, GET and POST alike, for another router. `mask` is applied to each `path`.
  [[nodiscard]] http::Handler client_events(http::PathMask mask);

  /// Ends the replies that would otherwise go on for ever. Call it when shutdown begins.
  void end_streams();
  /// Blocks until the trace is on disk. False if that takes longer than `limit`.
  bool flush(Duration limit);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pagewarm::monitor
