#include "daemon/http/request.h"

#include <algorithm>

#include "base/escape.h"
#include "base/text.h"

namespace pagewarm::http {
namespace {

bool is_host(const Headers::value_type& header) { return equal_ignoring_case(header.first, "Host"); }

/// Of "http://host/path", the host only ever becomes the Host header.
void shorten_absolute_target(Request& request) {
  const std::string_view target = request.target;
  const std::string scheme = lower_ascii(target.substr(0, target.find("://")));
  if ((scheme != "http" && scheme != "https") || scheme.size() == target.size()) return;
  const std::string_view rest = target.substr(scheme.size() + 3);
  const std::string_view host = rest.substr(0, rest.find_first_of("/?"));
  std::erase_if(request.headers, is_host);
  request.headers.emplace_back("Host", host);
  std::string path{rest.substr(host.size())};
  request.target = path.starts_with('/') ? path : '/' + path;
}

}  // namespace

std::optional<std::string_view> find_header(const Headers& headers, std::string_view name) {
  for (const auto& [found, value] : headers) {
    if (found.size() == name.size() && equal_ignoring_case(found, name)) return value;
  }
  return std::nullopt;
}

bool lists_token(const Headers& headers, std::string_view name, std::string_view token) {
  const auto is_token = [&](std::string_view item) { return equal_ignoring_case(trimmed(item), token); };
  return std::ranges::any_of(headers, [&](const auto& header) {
    return equal_ignoring_case(header.first, name) && std::ranges::any_of(split(header.second, ','), is_token);
  });
}

std::optional<std::string> form_value(std::string_view form, std::string_view name) {
  for (const std::string_view field : split(form, '&')) {
    if (field.substr(0, field.find('=')) != name) continue;
    std::string value{field.substr(std::min(name.size() + 1, field.size()))};
    std::ranges::replace(value, '+', ' ');
    return url_decoded(value);
  }
  return std::nullopt;
}

std::optional<Refusal> interpret(MessageHead head, Request& request) {
  request.method = std::move(head.method);
  request.target = std::move(head.target);
  request.headers = std::move(head.headers);
  if (!head.is_chunked) request.body_length = head.length.value_or(0);

  const auto hosts = std::ranges::count_if(request.headers, is_host);
  if (!request.target.starts_with('/')) shorten_absolute_target(request);
  if (!request.target.starts_with('/') && !(request.method == "OPTIONS" && request.target == "*")) {
    return Refusal{400, "the request's target must be a path"};
  }
  const std::string_view target = request.target;
  const std::string_view encoded = target.substr(0, target.find('?'));
  auto path = url_decoded(encoded);
  if (!path) return Refusal{400, "the path has a % without two hex digits after it; write a percent sign as %25"};
  request.path = std::move(*path);
  request.query = target.substr(std::min(encoded.size() + 1, target.size()));

  if (request.path.find('\0') != std::string::npos) return Refusal{400, "the path holds a NUL byte"};
  if (hosts > 1 || (hosts == 0 && !head.is_http_1_0)) return Refusal{400, "a request needs exactly one Host header"};
  return std::nullopt;
}

}  // namespace pagewarm::http
