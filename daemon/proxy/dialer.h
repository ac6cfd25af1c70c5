#pragma once

#include <functional>
#include <list>
#include <optional>
#include <vector>

#include "base/result.h"
#include "daemon/http/address.h"
#include "daemon/loop/worker_pool.h"
#include "daemon/proxy/link.h"

namespace pagewarm::proxy {

/// A name's addresses. It may block.
using Resolve = std::function<Result<std::vector<http::Address>>(const http::Endpoint&)>;

/// As `resolve`, but fails with the code EPERM for a name that leads to loopback. A service there would take every
/// client of the proxy for a local one.
[[nodiscard]] Resolve refusing_loopback(Resolve resolve);

/// Opens connections to one host and port, and never to any other. A container gets a new address when it restarts, so
/// the name is looked up again every few seconds, and at once when its addresses fail. Loop thread only.
class Dialer {
 public:
  using Done = std::function<void(Result<LinkPtr>)>;

  /// `resolve` is called on a worker.
  Dialer(loop::Loop& loop, http::Sockets& sockets, http::Endpoint endpoint, Resolve resolve);

  /// `done` must give the link's socket a new owner, or drop it.
  void dial(Done done);

  [[nodiscard]] const http::Endpoint& endpoint() const { return endpoint_; }

 private:
  struct Call {
    Done done;
    std::vector<http::Address> untried;
    bool has_looked_up = false;
    LinkPtr link;
    TimePoint deadline;
    int error = 0;  ///< The last address's errno.
  };
  using CallRef = std::list<Call>::iterator;

  void look_up(CallRef call);
  void take_addresses(const Result<std::vector<http::Address>>& found);
  void try_next(CallRef call);
  [[nodiscard]] int start_connecting(CallRef call, const http::Address& address);
  void check(CallRef call);
  void end(CallRef call, Result<LinkPtr> result);

  http::Sockets& sockets_;
  const http::Endpoint endpoint_;
  const Resolve resolve_;
  std::vector<http::Address> addresses_;
  TimePoint looked_up_;
  std::list<Call> calls_;
  std::vector<CallRef> awaiting_lookup_;
  bool is_failing_ = false;
  loop::WorkerPool resolver_;
};

}  // namespace pagewarm::proxy
