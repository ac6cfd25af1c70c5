#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"
#include "base/result.h"

namespace pagewarm::http {

struct Endpoint {
  std::string host;  ///< Without brackets. Empty for every address.
  std::uint16_t port = 0;

  /// As `parse_endpoint` reads it.
  [[nodiscard]] std::string text() const;
};

/// Reads "127.0.0.1:8484", "[::1]:8484", "nas.local:8484" or ":8484".
[[nodiscard]] Result<Endpoint> parse_endpoint(std::string_view text);

/// A socket's address, as the kernel has it.
struct Address {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  [[nodiscard]] sockaddr* raw() { return reinterpret_cast<sockaddr*>(&storage); }
  [[nodiscard]] const sockaddr* raw() const { return reinterpret_cast<const sockaddr*>(&storage); }
  [[nodiscard]] int family() const { return storage.ss_family; }

  /// In numbers, and as IPv4 for an IPv4 peer of an IPv6 socket. Empty for a Unix socket.
  [[nodiscard]] std::string host() const;
  [[nodiscard]] std::uint16_t port() const;
  void set_port(std::uint16_t port);
  [[nodiscard]] bool is_loopback() const;
  /// 0.0.0.0 or ::. To listen on it is to listen everywhere, and to connect to it is to connect to loopback.
  [[nodiscard]] bool is_wildcard() const;
};

/// Never empty. It may block for long: keep it off the loop.
[[nodiscard]] Result<std::vector<Address>> resolve(const Endpoint& endpoint);

// These block, on a name lookup or on the disk: call them before the loop runs.

struct Listening {
  std::vector<Descriptor> sockets;  ///< A name may stand for several addresses.
  std::string address;              ///< The first one as HOST:PORT, with the port that the kernel chose for port 0.
  std::uint16_t port = 0;
  bool is_loopback = true;  ///< Only this machine can reach any of them.
};

[[nodiscard]] Result<Listening> listen_on(std::string_view host_and_port);

/// A Unix socket that only this user and root can connect to. It replaces a socket left at `path`, which may be longer
/// than a socket's address can hold.
[[nodiscard]] Result<Descriptor> listen_on_path(const std::string& path);

}  // namespace pagewarm::http
