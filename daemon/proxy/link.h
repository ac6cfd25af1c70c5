#pragma once

#include <functional>
#include <memory>

#include "daemon/http/message_reader.h"
#include "daemon/http/message_writer.h"
#include "daemon/http/socket.h"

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

}  // namespace pagewarm::proxy
