#pragma once

#include <sys/uio.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/descriptor.h"
#include "base/time.h"
#include "daemon/loop/handles.h"

namespace pagewarm::http {

class Socket;

/// Gives sockets their turns. libuv's polling is level-triggered, which costs calls to epoll_ctl whenever a socket
/// fills or a request waits. So sockets join an edge-triggered set, once, and the loop polls that. Loop thread only.
class Sockets {
 public:
  explicit Sockets(loop::Loop& loop);
  Sockets(const Sockets&) = delete;

 private:
  friend class Socket;

  void collect_events();
  void enqueue(Socket& socket);
  void take_turns();

  loop::Loop& loop_;
  Descriptor epoll_;
  loop::Poll poll_;
  loop::Handle<uv_idle_t, Sockets*> before_sleep_;
  std::vector<Socket*> waiting_, running_;
};

/// A non-blocking socket that remembers whether it is worth trying. Its owner does all that it can in each turn, and
/// gets another when something changes. It may be destroyed in its own turn, and must be before its `Sockets`.
class Socket {
 public:
  Socket(Sockets& sockets, Descriptor fd, std::function<void()> turn);
  Socket(const Socket&) = delete;
  ~Socket();

  /// Gives the turns to a new owner.
  void hand_to(std::function<void()> turn) { turn_ = std::move(turn); }
  /// Asks for a turn before the loop next sleeps.
  void wake();
  /// False once `deadline` has passed. Until then there will be a turn no later than that, in which to ask again.
  [[nodiscard]] bool wait_until(TimePoint deadline);

  // Each returns how many bytes it moved. For 0, wait for a turn, unless `at_end` or `error` say otherwise.
  [[nodiscard]] std::size_t receive(std::span<char> into);
  [[nodiscard]] std::size_t send(std::span<iovec> parts);

  /// The peer reads to the end of what was sent.
  void stop_sending();
  /// Closing will discard what is unsent, and the peer sees an error in place of an end.
  void reset_on_close();

  [[nodiscard]] int fd() const { return fd_.get(); }
  /// A connect has succeeded or failed, or there is room to send.
  [[nodiscard]] bool is_writable() const { return is_writable_; }
  [[nodiscard]] bool is_readable() const { return is_readable_; }
  /// The peer will send no more, though not all of it may have been received yet.
  [[nodiscard]] bool peer_stopped() const { return peer_stopped_; }
  /// Nothing sent from now on will arrive.
  [[nodiscard]] bool is_broken() const { return is_broken_; }
  /// Everything has been received.
  [[nodiscard]] bool at_end() const { return at_end_; }
  /// The errno of the first call that failed, or 0.
  [[nodiscard]] int error() const { return error_; }

 private:
  friend class Sockets;

  void note_events(std::uint32_t events);
  void note_failure(int code);

  Sockets& sockets_;
  Descriptor fd_;
  std::function<void()> turn_;
  loop::Timer timer_;
  TimePoint timer_due_;
  int error_ = 0;
  bool is_queued_ = false, is_readable_ = false, is_writable_ = false;
  bool peer_stopped_ = false, is_broken_ = false, at_end_ = false;
};

/// For `Socket::send`, which only reads it.
[[nodiscard]] inline iovec part_of(std::string_view bytes) { return {const_cast<char*>(bytes.data()), bytes.size()}; }

/// Sends small writes at once, notices peers that vanish, and keeps little unsent data in the kernel. Sockets that a
/// listener accepts inherit this. It does nothing to a Unix socket.
void tune_tcp(int fd);

}  // namespace pagewarm::http
