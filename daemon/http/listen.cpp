#include "daemon/http/listen.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cerrno>
#include <filesystem>

#include "base/escape.h"
#include "daemon/http/socket.h"

namespace pagewarm::http {
namespace {

constexpr int backlog = 4096;

std::string_view way_out(int code) {
  if (code == EADDRINUSE) return ". Stop the program that has the port, or choose another";
  if (code == EACCES) return ". Choose a port above 1023";
  if (code == EADDRNOTAVAIL) return ". Use an address of this machine, or 0.0.0.0 for all of them";
  return "";
}

/// Fills in the port that the kernel chose.
Result<Descriptor> listen_at(Address& address, bool has_company) {
  const auto failure = [&] {
    const int code = errno;
    auto error = fail_errno(code, "listen on " + Endpoint{address.host(), address.port()}.text());
    error.value().message += way_out(code);
    return error;
  };
  Descriptor socket{::socket(address.family(), SOCK_STREAM | SOCK_CLOEXEC, 0)};
  if (!socket) return failure();
  const int yes = 1;
  const int only_v6 = has_company ? 1 : 0;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  if (address.family() == AF_INET6) ::setsockopt(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, &only_v6, sizeof only_v6);
  tune_tcp(socket.get());
  if (::bind(socket.get(), address.raw(), address.size) != 0 || ::listen(socket.get(), backlog) != 0 ||
      ::getsockname(socket.get(), address.raw(), &address.size) != 0) {
    return failure();
  }
  return socket;
}

}  // namespace

Result<Listening> listen_on(std::string_view host_and_port) {
  const auto endpoint = parse_endpoint(host_and_port);
  if (!endpoint) return fail(endpoint.error());
  auto addresses = resolve(*endpoint);
  if (!addresses) return fail(addresses.error());

  Listening listening{.port = endpoint->port};
  Error unavailable;
  for (Address& address : *addresses) {
    address.set_port(listening.port);
    auto socket = listen_at(address, addresses->size() > 1);
    if (!socket) {
      // "localhost" stands for ::1 even where IPv6 is off.
      if (socket.error().code != EADDRNOTAVAIL && socket.error().code != EAFNOSUPPORT) return fail(socket.error());
      unavailable = socket.error();
      continue;
    }
    listening.port = address.port();
    if (listening.sockets.empty()) listening.address = Endpoint{address.host(), address.port()}.text();
    listening.is_loopback &= address.is_loopback();
    listening.sockets.push_back(std::move(*socket));
  }
  if (listening.sockets.empty()) return fail(unavailable);
  return listening;
}

Result<Descriptor> listen_on_path(const std::string& path) {
  const auto failure = [&](int code) { return fail_errno(code, "listen on " + printable(path)); };
  sockaddr_un address{.sun_family = AF_UNIX};
  std::string name = path;
  Descriptor folder;
  if (name.size() >= sizeof address.sun_path) {
    const std::filesystem::path whole{path};
    folder.reset(::open(whole.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (!folder) return failure(errno);
    name = fmt::format("/proc/self/fd/{}/{}", folder.get(), whole.filename().string());
    if (name.size() >= sizeof address.sun_path) return failure(ENAMETOOLONG);
  }
  name.copy(address.sun_path, name.size());

  struct stat old{};
  if (::lstat(path.c_str(), &old) == 0 && S_ISSOCK(old.st_mode)) ::unlink(path.c_str());
  Descriptor socket{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  // Nobody can connect before `listen`, so the mode is in place in time.
  if (!socket || ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::chmod(path.c_str(), 0600) != 0 || ::listen(socket.get(), backlog) != 0) {
    return failure(errno);
  }
  return socket;
}

}  // namespace pagewarm::http
