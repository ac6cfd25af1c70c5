#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/time.h"
#include "daemon/http/exchange.h"
#include "daemon/http/socket.h"

namespace pagewarm::http {

/// Appends "Name: value" and a line end. No value can end the line early; a name that could is left out.
void append_header(std::string& out, std::string_view name, std::string_view value);

/// Sends a message through a socket: some text, such as its head, and then its body, one chunk at a time.
class MessageWriter {
 public:
  enum class Framing { plain, chunked };

  explicit MessageWriter(Socket& socket) : socket_(socket) {}

  /// Starts a new message, and its totals, from nothing.
  void reset();
  /// Append here what goes before the next chunk.
  [[nodiscard]] std::string& text() { return before_; }
  /// Only once the previous chunk has been sent.
  void add(Chunk chunk, Framing framing);
  void add_last_chunk() { after_ += "0\r\n\r\n"; }

  /// True if everything has been sent. Otherwise the socket is full, or has an error.
  [[nodiscard]] bool flush();

  [[nodiscard]] std::uint64_t body_bytes() const { return body_bytes_; }
  /// For how long the socket has been full, in all.
  [[nodiscard]] Duration waited() const { return waited_ + (full_since_ ? Clock::now() - *full_since_ : Duration{}); }
  /// When the socket last took something, while it is full.
  [[nodiscard]] std::optional<TimePoint> full_since() const { return full_since_; }

 private:
  [[nodiscard]] bool is_empty() const;
  [[nodiscard]] bool send_some();

  Socket& socket_;
  std::string before_, after_;
  Chunk chunk_;
  std::uint64_t body_bytes_ = 0;
  Duration waited_{};
  std::optional<TimePoint> full_since_;
};

}  // namespace pagewarm::http
