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

struct Request {
  std::string method;
  std::string path;   ///< Percent-decoded, without the query.
  std::string query;  ///< As sent.
  Headers headers;
  std::string body;
  std::string address;  ///< The client's IP address; empty on the Unix socket.
  std::string user;     ///< Set by sign-in; empty where there is none.
  TimePoint arrived;

  /// The first header of that name, in any letter case.
  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const;
};

struct Head {
  int status = 200;
  Headers headers;  ///< Without Content-Length, Transfer-Encoding, Connection and Date.
};

/// A piece of a body: bytes in memory, or bytes waiting in a pipe, which are spliced to the socket.
struct Chunk {
  std::shared_ptr<const void> owner;  ///< Keeps the bytes or the pipe alive.
  std::string_view bytes;
  int pipe = -1;
  std::size_t piped = 0;
};

/// What a handler measured. Taken once, for the trace, the metrics and the profiler alike.
struct Phases {
  std::optional<Duration> access, stat, open, first, read_end;  ///< Since arrival. Files only.
  std::optional<Duration> disk, upstream, storage_idle;
  std::optional<std::string_view> cache;  ///< A literal.
  std::optional<bool> image;
};

/// One request and its reply. A handler may keep it for as long as it likes: once the client has gone, every call is
/// ignored. Loop thread only. For HEAD, bodies are left out.
class Exchange {
 public:
  [[nodiscard]] Request& request();
  [[nodiscard]] Phases& phases();

  void reply(Head head, std::string body = {});
  void reply_json(std::string body, int status = 200);
  /// `{error}`, with the fault's status.
  void reply_error(const Error& error);

  /// Starts a streamed reply; without a length it is chunked. The head leaves with the first chunk.
  void begin(Head head, std::optional<std::uint64_t> length);
  /// Calls `taken` once the socket has all of the chunk, never from within this call. One chunk at a time.
  void write(Chunk chunk, std::function<void()> taken);
  /// Ends the reply after the chunk being written. One that is short of its length is aborted.
  void finish();
  /// Ends the connection, so that the client cannot take a part for the whole.
  void abort();

  /// Calls `left` if the client goes before the reply has ended.
  void on_gone(std::function<void()> left);
  [[nodiscard]] bool is_over() const;
};

using ExchangePtr = std::shared_ptr<Exchange>;
using Handler = std::function<void(const ExchangePtr&)>;

}  // namespace pagewarm::http
