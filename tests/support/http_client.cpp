#include "tests/support/http_client.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "base/text.h"

namespace pagewarm::support {
namespace {

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view three = bytes.substr(at, 3);
    unsigned group = 0;
    for (std::size_t i = 0; i < three.size(); ++i) group |= static_cast<unsigned char>(three[i]) << (16 - 8 * i);
    for (std::size_t i = 0; i < 4; ++i) text += i <= three.size() ? digits[(group >> (18 - 6 * i)) & 63] : '=';
  }
  return text;
}

}  // namespace

std::string Reply::header(std::string_view name) const {
  const auto found = headers.find(lower_ascii(name));
  return found == headers.end() ? "" : found->second;
}

Headers::value_type basic_auth(std::string_view user, std::string_view password) {
  return {"Authorization", "Basic " + base64(fmt::format("{}:{}", user, password))};
}

Reply HttpClient::fetch(const Request& request) {
  send(request);
  return receive(request.method == "HEAD");
}

Reply HttpClient::get(std::string target, Headers headers) {
  return fetch({.target = std::move(target), .headers = std::move(headers)});
}

void HttpClient::send(const Request& request) {
  const auto lacks = [&](std::string_view name) {
    return std::ranges::none_of(request.headers, [&](const auto& one) { return equal_ignoring_case(one.first, name); });
  };
  std::string head = fmt::format("{} {} HTTP/1.1\r\n", request.method, request.target);
  if (lacks("Host")) head += "Host: localhost\r\n";
  if (!request.body.empty() && lacks("Content-Length") && lacks("Transfer-Encoding")) {
    head += fmt::format("Content-Length: {}\r\n", request.body.size());
  }
  for (const auto& [name, value] : request.headers) head += fmt::format("{}: {}\r\n", name, value);
  socket_.send(head + "\r\n" + request.body);
}

Reply HttpClient::receive(bool to_head_request) {
  Reply reply;
  std::optional<std::string> line = take_line();
  if (!line || !line->starts_with("HTTP/1.") || line->size() < 12) return reply;
  reply.status = parse_number<int>(line->substr(9, 3)).value_or(0);
  while ((line = take_line()) && !line->empty()) {
    const std::size_t colon = line->find(':');
    reply.headers.emplace(lower_ascii(line->substr(0, colon)), trimmed(line->substr(colon + 1)));
  }
  const bool bodiless = to_head_request || reply.status < 200 || reply.status == 204 || reply.status == 304;
  reply.complete = line && (bodiless || take_body(reply));
  return reply;
}

bool HttpClient::fill() {
  const std::string more = socket_.receive();
  unread_ += more;
  return !more.empty();
}

std::optional<std::string> HttpClient::take_line() {
  std::size_t end = 0;
  while ((end = unread_.find("\r\n")) == std::string::npos) {
    if (!fill()) return std::nullopt;
  }
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 2);
  return line;
}

bool HttpClient::take(std::size_t size, std::string& out) {
  while (unread_.size() < size && fill()) {
  }
  const bool enough = unread_.size() >= size;
  out.append(unread_, 0, size);
  unread_.erase(0, size);
  return enough;
}

bool HttpClient::take_chunks(std::string& out) {
  std::optional<std::string> line;
  while ((line = take_line())) {
    const std::size_t size = std::strtoull(line->c_str(), nullptr, 16);
    if (size == 0) break;
    if (!take(size, out) || !take_line()) return false;
  }
  while (line && !line->empty()) line = take_line();
  return line.has_value();
}

bool HttpClient::take_body(Reply& reply) {
  if (equal_ignoring_case(reply.header("transfer-encoding"), "chunked")) return take_chunks(reply.body);
  if (const auto size = parse_number<std::size_t>(reply.header("content-length"))) return take(*size, reply.body);
  take(std::numeric_limits<std::size_t>::max(), reply.body);
  return socket_.closed();
}

}  // namespace pagewarm::support
