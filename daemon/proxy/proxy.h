#pragma once

#include "base/time.h"
#include "daemon/http/address.h"
#include "daemon/http/router.h"
#include "daemon/http/server.h"
#include "daemon/proxy/forwarding.h"
#include "daemon/proxy/mask.h"
#include "daemon/proxy/upstream.h"
#include "trace/tracer.h"

namespace pagewarm::proxy {

/// A reverse proxy for one service, which times it. It has a router of its own, so none of the daemon's files or
/// controls can be reached through its listeners. Must be destroyed before the server. Loop thread only.
class Proxy {
 public:
  struct Options {
    http::Endpoint upstream;      ///< From `parse_upstream`.
    http::Handler client_events;  ///< For /_pagewarm/client. It must pass paths through `mask_keys`.
    Duration timeout = 60s;       ///< For the service to take or send anything. Event streams and WebSockets have none.
    std::size_t max_requests = 2048;  ///< At once, streams included.
    Resolve resolve = http::resolve;
  };

  Proxy(loop::Loop& loop, http::Server& server, const trace::Tracer& tracer, const Options& options);

  /// What to give `http::Server::serve` with each of the proxy's listeners.
  [[nodiscard]] http::Site site() const { return {.router = &router_, .mask = mask_keys}; }

 private:
  Upstream upstream_;
  http::Router router_;
};

}  // namespace pagewarm::proxy
