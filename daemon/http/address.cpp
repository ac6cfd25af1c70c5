#include "daemon/http/address.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netdb.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "base/escape.h"
#include "base/text.h"

namespace pagewarm::http {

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

}  // namespace pagewarm::http
