#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"
#include "base/time.h"

namespace pagewarm::http {

using Headers = std::vector<std::pair<std::string, std::string>>;

/// The first header of that name, in any letter case.
[[nodiscard]] std::optional<std::string_view> find_header(const Headers& headers, std::string_view name);

/// Whether any comma-separated header of that name lists `token`, in any letter case.
[[nodiscard]] bool lists_token(const Headers& headers, std::string_view name, std::string_view token);

/// The decoded value of `name` in a query or a submitted form.
[[nodiscard]] std::optional<std::string> form_value(std::string_view form, std::string_view name);

struct Request {
  std::string method;
  std::string target;  ///< Path and query, as sent.
  std::string path;    ///< Percent-decoded, without the query.
  std::string query;   ///< As sent.
  Headers headers;
  std::string body;
  std::optional<std::uint64_t> body_length;  ///< As announced, 0 for no body; nothing if it is chunked.
  std::string address;                       ///< The client's IP address; empty on the Unix socket.
  std::string user;                          ///< Set by sign-in; empty where there is none.
  bool is_first_user = false;                ///< In the users file.
  std::string_view route;  ///< The path or prefix that the router matched, if any: there are few, so fit for a label.
  bool trusted = false;    ///< It came by a socket whose file permissions stand in for sign-in.
  bool can_sign_out = false;  ///< Set by sign-in. No `private` reply may then be stored, to be shown afterwards.
  TimePoint arrived;          ///< When its headers were complete.

  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const {
    return find_header(headers, name);
  }
  [[nodiscard]] std::optional<std::string> parameter(std::string_view name) const { return form_value(query, name); }
};

struct Head {
  int status = 200;
  Headers headers;  ///< Without Content-Length, Transfer-Encoding, Connection and Date.
};

/// A piece of a body.
struct Chunk {
  std::shared_ptr<const void> owner;  ///< Keeps the bytes alive.
  std::string_view bytes;
};

/// What a handler measured. Taken once, for the trace, the metrics and the profiler alike.
struct Phases {
  std::optional<Duration> access, stat, open, first, read_end;  ///< Since arrival. Files only.
  std::optional<Duration> disk, upstream, storage_idle;
  std::optional<std::string_view> cache;  ///< A literal.
  std::optional<bool> image;
};

class Connection;

/// One request and its reply. A handler may keep it for as long as it likes: once the client has gone, or the reply
/// is finished, every call is ignored. Loop thread only. For HEAD, bodies are left out.
///
/// Calls only record what to do. The socket is written, and callbacks run, later in the same turn of the loop.
class Exchange {
 public:
  Exchange(Connection& connection, Request request) : connection_(&connection), request_(std::move(request)) {}

  [[nodiscard]] Request& request() { return request_; }
  [[nodiscard]] Phases& phases() { return phases_; }

  /// A whole reply. It replaces one that was begun and has had no chunk, and aborts one that has.
  void reply(Head head, std::string body = {});
  void reply_json(std::string body, int status = 200, Headers more = {});
  /// `{error}`, with the fault's status.
  void reply_error(const Error& error);
  void reply_error(int status, std::string_view message, Headers more = {});

  /// Starts a streamed reply; without a length it is chunked. The head leaves with the first chunk, which may be empty.
  /// After status 101 the connection is a tunnel: `write` and `read` carry plain bytes.
  void begin(Head head, std::optional<std::uint64_t> length);
  /// Calls `taken` once the socket has all of the chunk, never from within this call. One chunk at a time.
  void write(Chunk chunk, std::function<void()> taken);
  /// Ends the reply after the chunk being written. One that is short of its length is aborted.
  void finish();
  /// Ends the connection, so that the client cannot take a part for the whole.
  void abort();

  /// Asks for the next piece of the request's body, which stays valid until the next `read` or the exchange's end.
  /// Only for a router's `otherwise`: other handlers find the whole body in the request.
  void read(std::function<void(std::string_view piece, bool last)> got);

  /// Calls `left` if the exchange ends before the handler has finished or aborted it. It may still set phases.
  void on_gone(std::function<void()> left);
  [[nodiscard]] bool is_over() const { return connection_ == nullptr; }

 private:
  friend class Connection;

  Connection* connection_;  ///< Null once it is over.
  Request request_;
  Phases phases_;
};

using ExchangePtr = std::shared_ptr<Exchange>;
using Handler = std::function<void(const ExchangePtr&)>;

}  // namespace pagewarm::http
