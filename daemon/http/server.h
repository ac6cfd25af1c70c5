#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>

#include "base/descriptor.h"
#include "base/time.h"
#include "daemon/http/router.h"
#include "daemon/http/summary.h"
#include "daemon/loop/loop.h"

namespace pagewarm::http {

struct Limits {
  std::size_t connections = 10'000;            ///< Fewer where the descriptor limit is low.
  std::size_t large_request_bytes = 32 << 20;  ///< The memory that requests of unusual size may hold, all together.
  Duration head = 10s;                         ///< For a request's line and headers.
  Duration idle = 75s;                         ///< Between requests.
  Duration stall = 60s;  ///< For a client that neither takes more of a reply nor sends more of a body.
};

class Sockets;

/// What the connections from one listening socket get.
struct Site {
  const Router* router = nullptr;  ///< Must outlive the server.
  bool trusted = false;            ///< Skips the router's gate, and still answers when the others are full.
  PathMask mask = nullptr;
};

/// Accepts connections and speaks HTTP/1.1 on them. Makes the process ignore SIGPIPE. Loop thread only.
class Server {
 public:
  struct Counts {
    std::size_t connections = 0;  ///< Open now.
    std::size_t requests = 0;     ///< Being answered now.
    std::uint64_t accepted = 0, refused = 0;
  };

  /// Raises the process's descriptor limit as far as it may go.
  explicit Server(loop::Loop& loop, Limits limits = {});
  Server(const Server&) = delete;
  ~Server();

  /// `listener` is a TCP or Unix socket that is already listening. A trusted one replaces the trusted one before it.
  void serve(Descriptor listener, Site site);
  /// Closes the listeners. Requests under way go on, and each is the last on its connection.
  void stop_listening();

  /// `observer` is called once for each exchange, as it ends.
  void observe(Observer observer) { observer_ = std::move(observer); }

  [[nodiscard]] const Counts& counts() const { return counts_; }
  [[nodiscard]] const Limits& limits() const { return limits_; }
  /// For handlers that open sockets of their own.
  [[nodiscard]] Sockets& sockets() { return *sockets_; }

 private:
  friend class Connection;
  class Listener;

  void admit(Descriptor socket, std::string address, const Site& site);
  void count_refusal(std::string_view why);
  void remove(std::list<Connection>::iterator connection);

  Limits limits_;
  Observer observer_;
  Counts counts_;
  std::size_t large_request_bytes_ = 0;
  bool is_stopping_ = false;
  std::optional<TimePoint> last_refusal_;
  std::unique_ptr<Sockets> sockets_;
  std::list<Listener> listeners_;
  std::list<Connection> connections_;
};

}  // namespace pagewarm::http
