#include "daemon/http/socket.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

namespace pagewarm::http {

Sockets::Sockets(loop::Loop& loop)
    : loop_(loop),
      epoll_(::epoll_create1(EPOLL_CLOEXEC)),
      poll_(loop, epoll_.get(), [this](int) { collect_events(); }),
      before_sleep_(this) {
  if (!epoll_) throw std::system_error(EMFILE, std::generic_category(), "cannot watch sockets");
  uv_idle_init(loop.raw(), before_sleep_.raw());
  poll_.wait_for(UV_READABLE);
}

void Sockets::collect_events() {
  std::array<epoll_event, 256> events;
  const int count = ::epoll_wait(epoll_.get(), events.data(), events.size(), 0);
  for (int at = 0; at < count; ++at) static_cast<Socket*>(events[at].data.ptr)->note_events(events[at].events);
}

void Sockets::enqueue(Socket& socket) {
  waiting_.push_back(&socket);
  uv_idle_start(before_sleep_.raw(), [](uv_idle_t* raw) { decltype(before_sleep_)::callback_of(raw)->take_turns(); });
}

void Sockets::take_turns() {
  // Enough for a request to run its course without a poll in between, too few for a quick stream to starve the loop.
  constexpr int max_rounds = 8;
  for (int round = 0; round < max_rounds && !waiting_.empty(); ++round) {
    running_.swap(waiting_);
    for (Socket* socket : running_) {
      if (socket == nullptr) continue;
      socket->is_queued_ = false;
      const auto turn = socket->turn_;  // The socket may not survive it.
      turn();
    }
    running_.clear();
  }
  if (waiting_.empty()) uv_idle_stop(before_sleep_.raw());
}

Socket::Socket(Sockets& sockets, Descriptor fd, std::function<void()> turn)
    : sockets_(sockets), fd_(std::move(fd)), turn_(std::move(turn)), timer_(sockets.loop_, [this] { wake(); }) {
  epoll_event event{.events = EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, .data = {.ptr = this}};
  if (::epoll_ctl(sockets.epoll_.get(), EPOLL_CTL_ADD, fd_.get(), &event) == 0) return;
  note_failure(errno);
  note_events(EPOLLERR);
}

Socket::~Socket() {
  // Closing alone leaves it in the set while another process, or a child not yet past exec, has a copy.
  ::epoll_ctl(sockets_.epoll_.get(), EPOLL_CTL_DEL, fd_.get(), nullptr);
  if (!is_queued_) return;
  std::ranges::replace(sockets_.waiting_, this, nullptr);
  std::ranges::replace(sockets_.running_, this, nullptr);
}

void Socket::wake() {
  if (!std::exchange(is_queued_, true)) sockets_.enqueue(*this);
}

bool Socket::wait_until(TimePoint deadline) {
  const TimePoint now = Clock::now();
  if (now >= deadline) return false;
  // Deadlines mostly move later. The timer is left to fire early then, which is cheaper than moving it each time.
  if (!timer_.is_set() || deadline < timer_due_) {
    timer_due_ = deadline;
    timer_.after(deadline - now);
  }
  return true;
}

void Socket::note_events(std::uint32_t events) {
  is_broken_ |= (events & (EPOLLERR | EPOLLHUP)) != 0;
  peer_stopped_ |= is_broken_ || (events & EPOLLRDHUP) != 0;
  is_readable_ |= peer_stopped_ || (events & EPOLLIN) != 0;
  is_writable_ |= is_broken_ || (events & EPOLLOUT) != 0;
  wake();
}

void Socket::note_failure(int code) {
  if (error_ == 0) error_ = code;
  is_broken_ = true;
}

std::size_t Socket::receive(std::span<char> into) {
  if (!is_readable_ || at_end_) return 0;
  const ssize_t count = ::recv(fd(), into.data(), into.size(), 0);
  if (count > 0) {
    // A short read has emptied the socket, so the call that would only say so is saved.
    is_readable_ = peer_stopped_ || static_cast<std::size_t>(count) == into.size();
    return count;
  }
  is_readable_ = false;
  if (count < 0 && errno != EAGAIN) note_failure(errno);
  at_end_ = count == 0 || is_broken_;
  return 0;
}

std::size_t Socket::send(std::span<iovec> parts) {
  if (!is_writable_) return 0;
  msghdr message{};
  message.msg_iov = parts.data();
  message.msg_iovlen = parts.size();
  const ssize_t sent = ::sendmsg(fd(), &message, MSG_NOSIGNAL);
  if (sent > 0) return sent;
  if (sent < 0 && errno == EAGAIN) {
    is_writable_ = false;
  } else {
    note_failure(sent < 0 ? errno : EPIPE);
  }
  return 0;
}

void Socket::stop_sending() { ::shutdown(fd(), SHUT_WR); }

void Socket::reset_on_close() {
  const linger at_once{.l_onoff = 1, .l_linger = 0};
  ::setsockopt(fd(), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
}

void tune_tcp(int fd) {
  const auto set = [fd](int level, int name, int value) { ::setsockopt(fd, level, name, &value, sizeof value); };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  // Otherwise the send buffer swallows a whole page, and the slowest client seems to cause no wait.
  set(IPPROTO_TCP, TCP_NOTSENT_LOWAT, 64 << 10);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 120);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 20);
}

}  // namespace pagewarm::http
