#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "base/result.h"
#include "base/time.h"
#include "daemon/http/address.h"
#include "daemon/http/message_reader.h"
#include "daemon/http/message_writer.h"
#include "daemon/http/socket.h"
#include "daemon/loop/worker_pool.h"

namespace pagewarm::proxy {

/// One connection to the service. Its reader's buffer is all of a reply that is ever held.
struct Link {
  Link(http::Sockets& sockets, Descriptor fd, std::function<void()> turn)
      : socket(sockets, std::move(fd), std::move(turn)) {}

  http::Socket socket;
  http::MessageReader reader{socket, 16 << 10};
  http::MessageWriter writer{socket};
};

using LinkPtr = std::unique_ptr<Link>;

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

/// Connections to the service that are between requests. Loop thread only.
class LinkPool {
 public:
  /// The most recently used, whose socket the caller must hand to a new owner. Null if there is none.
  [[nodiscard]] LinkPtr take();
  void keep(LinkPtr link);

 private:
  struct Idle {
    LinkPtr link;
    TimePoint until;
  };

  void check(std::list<Idle>::iterator idle);

  std::list<Idle> idle_;
};

/// The way to the service, which all relays share.
struct Upstream {
  Dialer dialer;
  LinkPool pool;
  Duration timeout;  ///< For the service to take or send anything.
  std::size_t max_relays;
  std::shared_ptr<const void> ticket = std::make_shared<char>();  ///< Each relay holds a copy, which counts them.

  [[nodiscard]] std::size_t relays() const { return ticket.use_count() - 1; }
};

}  // namespace pagewarm::proxy
