#include "daemon/http/server.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spdlog/spdlog.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <functional>
#include <tuple>

#include "daemon/http/address.h"
#include "daemon/http/connection.h"
#include "daemon/http/socket.h"

namespace pagewarm::http {
namespace {

/// Past the limit, this many more connections are kept for as long as it takes to tell them so.
constexpr std::size_t max_being_refused = 32;

std::size_t connections_that_fit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return SIZE_MAX;
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  if (::setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  const auto descriptors = static_cast<std::size_t>(std::min<rlim_t>(limit.rlim_cur, INT_MAX));
  const std::size_t for_files = std::min<std::size_t>(descriptors / 2, 2048);
  return descriptors - for_files;
}

Descriptor prepared_for_accepting(Descriptor socket) {
  ::fcntl(socket.get(), F_SETFL, ::fcntl(socket.get(), F_GETFL) | O_NONBLOCK);
  tune_tcp(socket.get());
  return socket;
}

/// For a client that cannot even be given a Connection.
void turn_away(const Descriptor& client, std::string_view why) {
  const std::string body = fmt::format("{{\"error\":\"{}\"}}\n", why);
  const std::string reply = fmt::format(
      "HTTP/1.1 503 Service Unavailable\r\nContent-Type: application/json\r\nRetry-After: 1\r\n"
      "Content-Length: {}\r\nConnection: close\r\n\r\n{}",
      body.size(), body);
  ::send(client.get(), reply.data(), reply.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  ::shutdown(client.get(), SHUT_WR);
}

}  // namespace

class Server::Listener {
 public:
  Listener(Server& server, Descriptor socket, Site site)
      : server_(server),
        site_(site),
        socket_(server.sockets(), prepared_for_accepting(std::move(socket)), [this] { turn(); }) {}

  [[nodiscard]] bool is_trusted() const { return site_.trusted; }

 private:
  void turn() {
    constexpr int max_in_a_turn = 16;
    for (int count = 0; count < max_in_a_turn; ++count) {
      if (!accept_one()) return;
    }
    socket_.wake();
  }

  /// False when there is no point in trying again at once.
  bool accept_one() {
    keep_a_spare();
    Address peer;
    Descriptor client{::accept4(socket_.fd(), peer.raw(), &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC)};
    if (client) {
      server_.admit(std::move(client), peer.host(), site_);
      return true;
    }
    if (errno == ECONNABORTED) return true;
    if ((errno == EMFILE || errno == ENFILE) && spare_ && refuse_one()) return true;
    if (errno != EAGAIN) std::ignore = socket_.wait_until(Clock::now() + 100ms);
    keep_a_spare();  // Or the next file to be opened would take its place.
    return false;
  }

  void keep_a_spare() {
    if (!spare_) spare_.reset(::eventfd(0, EFD_CLOEXEC));
  }

  /// Without a descriptor to accept it with, a client would wait unanswered.
  bool refuse_one() {
    spare_.reset();
    const Descriptor client{::accept4(socket_.fd(), nullptr, nullptr, SOCK_CLOEXEC)};
    if (!client) return false;
    constexpr std::string_view why = "the server has no file descriptors left; raise its limit (ulimit -n)";
    server_.count_refusal(why);
    turn_away(client, why);
    return true;
  }

  Server& server_;
  const Site site_;
  Socket socket_;
  Descriptor spare_;
};

Server::Server(loop::Loop& loop, Limits limits) : limits_(limits), sockets_(std::make_unique<Sockets>(loop)) {
  limits_.connections = std::min(limits_.connections, connections_that_fit());
  std::signal(SIGPIPE, SIG_IGN);  // For a log whose reader has gone.
}

Server::~Server() = default;

void Server::serve(Descriptor listener, Site site) {
  if (site.trusted) listeners_.remove_if(std::mem_fn(&Listener::is_trusted));
  listeners_.emplace_back(*this, std::move(listener), site);
}

void Server::stop_listening() {
  is_stopping_ = true;
  listeners_.clear();
}

void Server::admit(Descriptor socket, std::string address, const Site& site) {
  const std::size_t limit = limits_.connections + (site.trusted ? 2 * max_being_refused : 0);
  std::optional<Refusal> refusal;
  if (connections_.size() >= limit) {
    refusal = {503, fmt::format("the server is at its limit of {} connections", limits_.connections)};
    count_refusal(refusal->message);
    if (connections_.size() >= limit + max_being_refused) return turn_away(socket, refusal->message);
  } else {
    ++counts_.accepted;
  }
  const auto place = connections_.emplace(connections_.end(), *this, std::move(socket), std::move(address), site);
  counts_.connections = connections_.size();
  place->start(place, std::move(refusal));
}

void Server::count_refusal(std::string_view why) {
  ++counts_.refused;
  const TimePoint now = Clock::now();
  const auto previous = std::exchange(last_refusal_, now);
  if (!previous || now - *previous > 1min) spdlog::warn("refusing connections: {}", why);
}

void Server::remove(std::list<Connection>::iterator connection) {
  connections_.erase(connection);
  counts_.connections = connections_.size();
}

}  // namespace pagewarm::http
