#include "daemon/proxy/upstream.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/escape.h"

namespace pagewarm::proxy {
namespace {

constexpr Duration lookup_lifetime = 5s;
constexpr Duration connect_timeout = 5s;
constexpr std::size_t max_calls = 4096;

constexpr std::size_t max_idle_links = 32;
/// Node's and Apache's servers close an idle connection after 5 s. Closing first avoids the race with that.
constexpr Duration max_idle_time = 4s;

/// Between requests, anything that the service sends is an end or a mistake.
bool is_quiet(Link& link) {
  std::array<char, 1> byte;
  return !link.reader.holds_input() && link.socket.receive(byte) == 0 && !link.socket.at_end();
}

}  // namespace

Resolve refusing_loopback(Resolve resolve) {
  return [resolve = std::move(resolve)](const http::Endpoint& endpoint) -> Result<std::vector<http::Address>> {
    auto found = resolve(endpoint);
    const auto is_local = [](const http::Address& address) { return address.is_loopback() || address.is_wildcard(); };
    if (!found || std::ranges::none_of(*found, is_local)) return found;
    return fail(
        Error{Fault::system,
              fmt::format("{} is on loopback, and the proxy listens beyond it, so the service would take every "
                          "client for a local one. Name the service by another address, put --proxy-listen on "
                          "127.0.0.1, or give --proxy-expose-loopback if the service trusts nobody for being local",
                          printable(endpoint.text())),
              EPERM});
  };
}

Dialer::Dialer(loop::Loop& loop, http::Sockets& sockets, http::Endpoint endpoint, Resolve resolve)
    : sockets_(sockets),
      endpoint_(std::move(endpoint)),
      resolve_(std::move(resolve)),
      resolver_(loop, "resolver", {.threads = 1, .queue = 2}) {}

void Dialer::dial(Done done) {
  if (calls_.size() >= max_calls) {
    return done(
        fail(Fault::overloaded, fmt::format("{} connections to the upstream are already being opened", max_calls)));
  }
  const auto call = calls_.insert(calls_.end(), Call{std::move(done), addresses_});
  if (addresses_.empty() || Clock::now() - looked_up_ > lookup_lifetime) return look_up(call);
  try_next(call);
}

void Dialer::look_up(CallRef call) {
  call->has_looked_up = true;
  awaiting_lookup_.push_back(call);
  if (awaiting_lookup_.size() > 1) return;
  const auto work = [resolve = resolve_, endpoint = endpoint_] { return resolve(endpoint); };
  if (!resolver_.run(work, [this](const auto& found) { take_addresses(found); })) {
    take_addresses(fail(Fault::overloaded, "no thread could be started"));
  }
}

void Dialer::take_addresses(const Result<std::vector<http::Address>>& found) {
  // Old addresses are never a fallback: by now they may be another container's.
  addresses_ = found.value_or(std::vector<http::Address>{});
  looked_up_ = Clock::now();
  for (const CallRef call : std::exchange(awaiting_lookup_, {})) {
    if (found) {
      call->untried = *found;
      try_next(call);
    } else {
      end(call, fail(found.error().fault, "cannot reach the upstream: " + found.error().message));
    }
  }
}

void Dialer::try_next(CallRef call) {
  call->link.reset();
  while (!call->untried.empty()) {
    call->error = start_connecting(call, call->untried.front());
    call->untried.erase(call->untried.begin());
    if (call->error == 0) return;
  }
  if (!call->has_looked_up) return look_up(call);
  end(call, fail_errno(call->error, "connect to the upstream " + endpoint_.text()));
}

int Dialer::start_connecting(CallRef call, const http::Address& address) {
  Descriptor fd{::socket(address.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
  if (!fd) return errno;
  http::tune_tcp(fd.get());
  if (::connect(fd.get(), address.raw(), address.size) != 0 && errno != EINPROGRESS) return errno;
  call->link = std::make_unique<Link>(sockets_, std::move(fd), [this, call] { check(call); });
  call->deadline = Clock::now() + connect_timeout;
  call->link->socket.wake();
  return 0;
}

void Dialer::check(CallRef call) {
  http::Socket& socket = call->link->socket;
  if (socket.is_writable()) {
    socklen_t size = sizeof call->error;
    ::getsockopt(socket.fd(), SOL_SOCKET, SO_ERROR, &call->error, &size);
    if (call->error == 0) return end(call, std::move(call->link));
  } else {
    if (socket.wait_until(call->deadline)) return;
    call->error = ETIMEDOUT;
  }
  try_next(call);
}

void Dialer::end(CallRef call, Result<LinkPtr> result) {
  const bool was_failing = std::exchange(is_failing_, !result);
  if (!result && !was_failing) spdlog::warn("{}", result.error().message);
  if (result && was_failing) spdlog::info("the upstream {} can be reached again", endpoint_.text());
  const Done done = std::move(call->done);
  calls_.erase(call);
  done(std::move(result));
}

LinkPtr LinkPool::take() {
  while (!idle_.empty()) {
    LinkPtr link = std::move(idle_.back().link);
    idle_.pop_back();
    if (is_quiet(*link)) return link;
  }
  return nullptr;
}

void LinkPool::keep(LinkPtr link) {
  if (idle_.size() == max_idle_links) idle_.pop_front();
  const auto idle = idle_.insert(idle_.end(), {std::move(link), Clock::now() + max_idle_time});
  idle->link->socket.hand_to([this, idle] { check(idle); });
  check(idle);
}

void LinkPool::check(std::list<Idle>::iterator idle) {
  if (!is_quiet(*idle->link) || !idle->link->socket.wait_until(idle->until)) idle_.erase(idle);
}

}  // namespace pagewarm::proxy
