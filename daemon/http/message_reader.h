#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "daemon/http/parser.h"
#include "daemon/http/socket.h"

namespace pagewarm::http {

/// Reads messages from a socket, a head and then its body in pieces, through one bounded buffer. It receives only when
/// asked for something that it does not hold, so a slow consumer slows the sender.
class MessageReader {
 public:
  /// The status of a refusal that is only the peer closing.
  static constexpr int cut_off = 0;
  static constexpr std::size_t max_buffer_bytes = 256 << 10;

  /// The buffer starts at `buffer_bytes`, and grows while the peer keeps filling it.
  MessageReader(Socket& socket, std::size_t buffer_bytes) : socket_(socket), first_capacity_(buffer_bytes) {}

  /// From here on the buffer grows only for what cannot be read in pieces.
  void keep_small() { is_kept_small_ = true; }

  /// Starts on the next message.
  void expect(Message message);
  /// From here on everything is body, until the peer stops sending.
  void become_tunnel() { is_tunnel_ = true; }

  /// Nothing until the head is whole.
  [[nodiscard]] Parsed<std::optional<MessageHead>> read_head();

  struct Piece {
    std::string_view bytes;  ///< Valid until the next read.
    bool is_last = false;

    [[nodiscard]] bool is_nothing() const { return bytes.empty() && !is_last; }
  };
  /// All of the body that has arrived, without its chunks' framing.
  [[nodiscard]] Parsed<Piece> read_body();

  [[nodiscard]] bool is_body_read() const { return !is_tunnel_ && parser_.is_done(); }
  [[nodiscard]] bool holds_input() const { return begin_ != end_; }
  /// Frees the buffer unless it holds input, so that an idle connection costs little.
  void rest();
  /// Frees it with whatever it holds.
  void discard();
  [[nodiscard]] std::size_t buffer_bytes() const { return capacity_; }

 private:
  [[nodiscard]] std::string_view input() const { return {buffer_.get() + begin_, end_ - begin_}; }
  [[nodiscard]] bool receive();
  [[nodiscard]] std::optional<std::size_t> find_head_end();
  [[nodiscard]] Parsed<Piece> decode();

  Socket& socket_;
  Parser parser_;
  const std::size_t first_capacity_;
  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0, begin_ = 0, end_ = 0;
  std::size_t searched_ = 0;  ///< How much input is known not to hold the head's end.
  bool skipped_line_end_ = false, is_tunnel_ = false, is_kept_small_ = false;
};

}  // namespace pagewarm::http
