#include "daemon/http/address.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <memory>

#include "base/escape.h"
#include "base/text.h"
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

std::string Endpoint::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

Result<Endpoint> parse_endpoint(std::string_view text) {
  const auto wrong = [&](std::string_view why) {
    return fail(Fault::invalid,
                fmt::format("\"{}\" {}; write HOST:PORT, such as 127.0.0.1:8484 or [::1]:8484", printable(text), why));
  };
  text = trimmed(text);
  const std::size_t colon = text.rfind(':');
  if (text.find('/') != std::string_view::npos) return wrong("is a URL or a path");
  if (colon == std::string_view::npos || text.ends_with(']')) return wrong("lacks a host or a port");
  const auto port = parse_number<std::uint16_t>(text.substr(colon + 1));
  if (!port) return wrong("does not end in a port from 0 to 65535");

  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  } else if (host.find_first_of(":[]") != std::string_view::npos) {
    return wrong("needs brackets around its IPv6 address");
  }
  return Endpoint{std::string{host}, *port};
}

std::string Address::host() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (family() == AF_INET) {
    ::inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(raw())->sin_addr, text.data(), text.size());
  } else if (family() == AF_INET6) {
    const in6_addr& ip = reinterpret_cast<const sockaddr_in6*>(raw())->sin6_addr;
    const bool is_v4 = IN6_IS_ADDR_V4MAPPED(&ip);
    ::inet_ntop(is_v4 ? AF_INET : AF_INET6, &ip.s6_addr[is_v4 ? 12 : 0], text.data(), text.size());
  }
  return text.data();
}

// The port lies at the same offset in both families.
std::uint16_t Address::port() const {
  std::uint16_t port = 0;
  std::memcpy(&port, reinterpret_cast<const char*>(&storage) + offsetof(sockaddr_in, sin_port), sizeof port);
  return ntohs(port);
}

void Address::set_port(std::uint16_t port) {
  port = htons(port);
  std::memcpy(reinterpret_cast<char*>(&storage) + offsetof(sockaddr_in, sin_port), &port, sizeof port);
}

bool Address::is_loopback() const {
  const std::string ip = host();
  return ip.starts_with("127.") || ip == "::1";
}

bool Address::is_wildcard() const {
  const std::string ip = host();
  return ip == "0.0.0.0" || ip == "::";
}

Result<std::vector<Address>> resolve(const Endpoint& endpoint) {
  const addrinfo hints{.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const char* host = endpoint.host.empty() ? nullptr : endpoint.host.c_str();
  if (const int status = ::getaddrinfo(host, std::to_string(endpoint.port).c_str(), &hints, &first); status != 0) {
    return fail(Fault::system, fmt::format("cannot look up the name {}: {}", printable(endpoint.host),
                                           lower_ascii(::gai_strerror(status))));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner{first, ::freeaddrinfo};
  std::vector<Address> addresses;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    Address address{.size = entry->ai_addrlen};
    std::memcpy(&address.storage, entry->ai_addr, entry->ai_addrlen);
    // A hosts file may name one address twice.
    if (std::ranges::count(addresses, address.host(), &Address::host) == 0) addresses.push_back(address);
  }
  return addresses;
}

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
