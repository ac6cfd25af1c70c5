#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "tests/support/socket.h"

namespace pagewarm::support {

using Headers = std::multimap<std::string, std::string>;

/// Sent as written: the target is not encoded. Host, and Content-Length for a body, are added unless given.
struct Request {
  std::string method = "GET";
  std::string target = "/";
  Headers headers;
  std::string body;
};

struct Reply {
  int status = 0;   ///< 0 if no reply came.
  Headers headers;  ///< Names are in lower case.
  std::string body;
  bool complete = false;  ///< All of the body that the head promised came.

  /// Empty if there is none. Any letter case.
  [[nodiscard]] std::string header(std::string_view name) const;
};

/// The header that signs in with HTTP Basic.
[[nodiscard]] Headers::value_type basic_auth(std::string_view user, std::string_view password);

/// One HTTP/1.1 connection. It shares no code with the server, so the two cannot agree on a mistake.
class HttpClient {
 public:
  explicit HttpClient(Socket socket) : socket_(std::move(socket)) {}
  explicit HttpClient(std::uint16_t port) : socket_(port) {}

  Reply fetch(const Request& request);
  Reply get(std::string target, Headers headers = {});

  /// The two halves of `fetch`, to pipeline or to do something in between.
  void send(const Request& request);
  Reply receive(bool to_head_request = false);

  [[nodiscard]] Socket& socket() { return socket_; }

 private:
  bool fill();
  std::optional<std::string> take_line();
  bool take(std::size_t size, std::string& out);
  bool take_chunks(std::string& out);
  bool take_body(Reply& reply);

  Socket socket_;
  std::string unread_;
};

}  // namespace pagewarm::support
