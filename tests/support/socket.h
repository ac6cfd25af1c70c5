#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/descriptor.h"
#include "tests/support/wait.h"

namespace pagewarm::support {

/// A blocking stream socket on this machine. No call waits longer than `patience`.
class Socket {
 public:
  /// To a loopback port. A small receive buffer, in bytes, makes a slow client's back-pressure show early.
  explicit Socket(std::uint16_t port, int receive_buffer = 0);
  /// To a Unix socket.
  explicit Socket(const std::filesystem::path& file);
  explicit Socket(Descriptor connected);

  /// False if the peer has gone, or takes no more.
  bool send(std::string_view bytes);
  /// Whatever comes next. Empty if the peer has closed, which `closed()` then says, or nothing came within `limit`.
  std::string receive(Duration limit = patience);
  /// Everything until the peer closes.
  std::string receive_all();
  /// Everything until `marker` has come, and whatever came with it.
  std::string receive_through(std::string_view marker);

  [[nodiscard]] bool closed() const { return closed_; }
  void finish_sending();
  /// Closes with a reset, as a client that is killed with data unread does.
  void abort();
  [[nodiscard]] int descriptor() const { return socket_.get(); }

 private:
  Descriptor socket_;
  bool closed_ = false;
};

/// A free loopback port, on which a test plays the server.
class Listener {
 public:
  Listener();

  [[nodiscard]] std::uint16_t port() const { return port_; }
  [[nodiscard]] std::string url() const;
  [[nodiscard]] Socket accept();

 private:
  Descriptor socket_;
  std::uint16_t port_ = 0;
};

}  // namespace pagewarm::support
