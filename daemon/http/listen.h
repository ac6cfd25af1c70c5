#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"
#include "base/result.h"
#include "daemon/http/address.h"

// These block, on a name lookup or on the disk: call them before the loop runs.
namespace pagewarm::http {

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
