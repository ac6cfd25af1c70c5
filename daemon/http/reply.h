#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "daemon/http/exchange.h"
#include "daemon/http/message_writer.h"

namespace pagewarm::http {

/// Turns a handler's head and chunks into one well-formed reply.
class Reply {
 public:
  /// What the request allows.
  struct Terms {
    bool is_head = false;
    bool is_http_1_0 = false;
    bool keep_alive = false;
  };

  Reply(MessageWriter& writer, Terms terms) : writer_(writer), terms_(terms) {}

  /// Until the first chunk, a later head replaces an earlier one.
  void begin(Head head, std::optional<std::uint64_t> length);
  /// False if there is no head, or the chunk would exceed the length.
  [[nodiscard]] bool write(Chunk chunk);
  /// False if there is no head, or the body is short of its length.
  [[nodiscard]] bool finish();

  /// Tells a client that waits for it to send the body.
  void invite_body();
  /// Sends the few bytes with which every reply starts. A client that has closed answers them with a reset, and so is
  /// told from one that has only finished sending.
  void probe();
  void close_afterwards() { terms_.keep_alive = false; }

  [[nodiscard]] bool has_started() const { return has_started_; }
  [[nodiscard]] int status() const { return head_ ? head_->status : 0; }
  [[nodiscard]] bool has_body() const;
  [[nodiscard]] bool is_open_ended() const { return has_body() && !length_; }
  /// Only the connection's end marks the body's.
  [[nodiscard]] bool ends_with_connection() const { return is_open_ended() && !is_chunked(); }
  [[nodiscard]] bool keeps_alive() const { return terms_.keep_alive && !ends_with_connection(); }

 private:
  [[nodiscard]] bool is_chunked() const { return is_open_ended() && !terms_.is_http_1_0 && status() != 101; }
  void start();
  void append_framing(std::string& out) const;

  MessageWriter& writer_;
  Terms terms_;
  std::optional<Head> head_;
  std::optional<std::uint64_t> length_;
  std::uint64_t written_ = 0;
  bool has_probed_ = false, has_started_ = false;
};

}  // namespace pagewarm::http
