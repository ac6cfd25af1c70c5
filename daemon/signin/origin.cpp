#include "daemon/signin/origin.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include "base/text.h"

namespace pagewarm::signin {
namespace {

bool is_ip_or_localhost(std::string_view host) {
  const std::size_t colon = host.rfind(':');
  if (colon != std::string_view::npos && parse_number<std::uint16_t>(host.substr(colon + 1)))
    host = host.substr(0, colon);
  in6_addr ignored{};
  if (host.starts_with('[') && host.ends_with(']')) {
    return ::inet_pton(AF_INET6, std::string{host.substr(1, host.size() - 2)}.c_str(), &ignored) == 1;
  }
  return ::inet_pton(AF_INET, std::string{host}.c_str(), &ignored) == 1 || equal_ignoring_case(host, "localhost");
}

/// A page cannot forge X-Forwarded-Host across origins: that takes a preflight, and none is ever granted.
bool is_own_origin(const http::Request& request, std::string_view origin) {
  const std::size_t slashes = origin.find("://");
  if (slashes == std::string_view::npos) return false;
  const std::string_view host = origin.substr(slashes + 3);
  return equal_ignoring_case(host, request.header("Host").value_or("")) ||
         http::lists_token(request.headers, "X-Forwarded-Host", host);
}

}  // namespace

Result<> check_host(const http::Request& request) {
  const auto host = request.header("Host");
  if (!host || is_ip_or_localhost(*host)) return {};
  return fail(Fault::forbidden,
              fmt::format("the Host {} is refused, since nobody has to sign in here; use localhost or "
                          "an IP address, or start pagewarmd with --users or --no-auth",
                          *host));
}

Result<> check_origin(const http::Request& request) {
  const std::string_view method = request.method;
  if (method == "GET" || method == "HEAD" || method == "OPTIONS") return {};
  // Browsers send Sec-Fetch-Site only to HTTPS and localhost, and Origin everywhere. Other programs send neither.
  const auto site = request.header("Sec-Fetch-Site");
  const auto origin = request.header("Origin");
  if (site ? *site == "same-origin" || *site == "none" : !origin || is_own_origin(request, *origin)) return {};
  return fail(Fault::forbidden, fmt::format("a page of another origin ({}) may change nothing here; if that is this "
                                            "server's own address, have the reverse proxy pass on the Host header "
                                            "with its port",
                                            origin.value_or("unnamed")));
}

}  // namespace pagewarm::signin
