#include "daemon/proxy/forwarding.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/escape.h"
#include "base/text.h"
#include "daemon/http/message_writer.h"
#include "daemon/signin/cookie.h"

namespace pagewarm::proxy {
namespace {

/// Which headers concern only one connection: the standard ones, and those that its Connection header names.
class HopByHop {
 public:
  explicit HopByHop(const http::Headers& headers) {
    for (const auto& [name, value] : headers) {
      if (!equal_ignoring_case(name, "Connection")) continue;
      for (const std::string_view token : split(value, ',')) named_.insert(lower_ascii(trimmed(token)));
    }
  }

  [[nodiscard]] bool has(std::string_view name) const {
    constexpr std::array<std::string_view, 10> standard{
        "Connection", "Keep-Alive", "Proxy-Connection",  "Proxy-Authenticate", "Proxy-Authorization",
        "TE",         "Trailer",    "Transfer-Encoding", "Content-Length",     "Upgrade"};
    const auto is_it = [name](std::string_view other) { return equal_ignoring_case(name, other); };
    return std::ranges::any_of(standard, is_it) || named_.contains(lower_ascii(name));
  }

 private:
  std::set<std::string> named_;
};

/// Every address that the request has come through, the client's last.
std::string forwarded_for(const http::Request& request) {
  std::string chain;
  for (const auto& [name, value] : request.headers) {
    if (equal_ignoring_case(name, "X-Forwarded-For")) chain.append(value).append(", ");
  }
  return chain + request.address;
}

void append_end_to_end(std::string& out, const http::Request& request) {
  const HopByHop hop_by_hop{request.headers};
  for (const auto& [name, value] : request.headers) {
    const auto is = [&name = name](std::string_view other) { return equal_ignoring_case(name, other); };
    if (hop_by_hop.has(name) || is("Host") || is("Expect") || is("X-Forwarded-For")) continue;
    if (!is("Cookie")) {
      http::append_header(out, name, value);
    } else if (const std::string others = signin::without_session(value); !others.empty()) {
      http::append_header(out, name, others);
    }
  }
}

/// A service that redirects to its own address would lead the browser around the proxy, or nowhere.
std::string_view local_location(std::string_view location, const http::Request& request,
                                const http::Endpoint& upstream) {
  std::string authority = upstream.text();
  if (upstream.port == 80) authority.erase(authority.rfind(':'));
  const std::string own = "http://" + authority + '/';
  if (request.header("Host") == authority || !equal_ignoring_case(location.substr(0, own.size()), own)) return location;
  const std::string_view path = location.substr(own.size() - 1);
  return path.starts_with("//") || path.starts_with("/\\") ? location : path;
}

}  // namespace

Result<http::Endpoint> parse_upstream(std::string_view url) {
  constexpr std::string_view scheme = "http://";
  const auto wrong = [](std::string_view why) {
    return fail(Fault::invalid, fmt::format("the upstream {}; write it as http://komga:25600", why));
  };
  std::string_view rest = trimmed(url);
  if (rest.find('@') != std::string_view::npos)
    return wrong("must hold no name or password: clients sign in themselves");
  if (equal_ignoring_case(rest.substr(0, scheme.size()), scheme)) rest.remove_prefix(scheme.size());
  if (rest.find("://") != std::string_view::npos) return wrong(printable(url) + " is not plain HTTP");
  if (rest.ends_with('/')) rest.remove_suffix(1);
  if (rest.find_first_of("/?#") != std::string_view::npos) {
    return wrong(printable(url) + " must have no path, since paths are forwarded as they are");
  }
  const bool has_port = rest.find(':') != std::string_view::npos && !rest.ends_with(']');
  auto endpoint = http::parse_endpoint(has_port ? std::string{rest} : std::string{rest} + ":80");
  if (!endpoint || endpoint->host.empty() || endpoint->port == 0) {
    return wrong(fmt::format("\"{}\" has no valid host and port", printable(url)));
  }
  return endpoint;
}

// No other upgrade is passed on: after one to h2c, requests would go by unseen.
bool asks_for_websocket(const http::Request& request) {
  return request.method == "GET" && request.body_length == 0U &&
         http::lists_token(request.headers, "Upgrade", "websocket") &&
         http::lists_token(request.headers, "Connection", "upgrade");
}

bool is_forwarding_loop(const http::Request& request) {
  constexpr int max_hops = 20;
  return std::ranges::count(request.header("X-Forwarded-For").value_or(""), ',') >= max_hops;
}

std::string forwarded_head(const http::Request& request, const http::Endpoint& upstream) {
  std::string out = fmt::format("{} {} HTTP/1.1\r\n", request.method, request.target);
  const auto host = request.header("Host");
  http::append_header(out, "Host", host ? std::string{*host} : upstream.text());
  append_end_to_end(out, request);

  http::append_header(out, "X-Forwarded-For", forwarded_for(request));
  if (!request.header("X-Forwarded-Proto")) http::append_header(out, "X-Forwarded-Proto", "http");
  if (!request.header("X-Forwarded-Host") && host) http::append_header(out, "X-Forwarded-Host", *host);

  if (asks_for_websocket(request)) out += "Connection: upgrade\r\nUpgrade: websocket\r\n";
  if (!request.body_length) {
    http::append_header(out, "Transfer-Encoding", "chunked");
  } else if (request.header("Content-Length")) {
    http::append_header(out, "Content-Length", std::to_string(*request.body_length));
  }
  return out + "\r\n";
}

http::Head returned_head(int status, const http::Headers& headers, const http::Request& request,
                         const http::Endpoint& upstream) {
  const HopByHop hop_by_hop{headers};
  http::Head head{status};
  head.headers.reserve(headers.size());
  for (const auto& [name, value] : headers) {
    if (hop_by_hop.has(name) || equal_ignoring_case(name, "Date")) continue;
    const bool is_location = equal_ignoring_case(name, "Location");
    head.headers.emplace_back(name, is_location ? local_location(value, request, upstream) : value);
  }
  if (status == 101) head.headers.emplace_back("Upgrade", "websocket");
  return head;
}

}  // namespace pagewarm::proxy
