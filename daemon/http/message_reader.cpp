#include "daemon/http/message_reader.h"

#include <algorithm>
#include <cstring>

namespace pagewarm::http {
namespace {

tl::unexpected<Refusal> refusal(int status, std::string message) {
  return tl::unexpected(Refusal{status, std::move(message)});
}

}  // namespace

void MessageReader::expect(Message message) {
  parser_.expect(message);
  searched_ = 0;
  skipped_line_end_ = false;
}

void MessageReader::rest() {
  if (!holds_input()) discard();
}

void MessageReader::discard() {
  buffer_.reset();
  capacity_ = begin_ = end_ = 0;
}

bool MessageReader::receive() {
  if (!socket_.is_readable()) return false;
  const std::string_view held = input();
  if ((is_kept_small_ ? held.size() : end_) == capacity_ && capacity_ < max_buffer_bytes) {
    capacity_ = std::clamp(capacity_ * 4, first_capacity_, max_buffer_bytes);
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    std::ranges::copy(held, larger.get());
    buffer_ = std::move(larger);
  } else if (begin_ > 0) {
    std::memmove(buffer_.get(), held.data(), held.size());
  }
  const std::size_t count = socket_.receive({buffer_.get() + held.size(), capacity_ - held.size()});
  begin_ = 0;
  end_ = held.size() + count;
  return count > 0;
}

/// Lines that end in a bare LF end a head too, so that the parser decides on them at once.
std::optional<std::size_t> MessageReader::find_head_end() {
  const std::string_view text = input().substr(0, Parser::max_head_bytes);
  for (std::size_t at = text.find('\n', searched_); at != std::string_view::npos; at = text.find('\n', at + 1)) {
    const std::string_view before = text.substr(0, at);
    if (before.ends_with("\n\r") || before.ends_with('\n')) return at + 1;
  }
  searched_ = text.size();
  return std::nullopt;
}

Parsed<std::optional<MessageHead>> MessageReader::read_head() {
  constexpr char tls_handshake = 0x16;
  do {
    // Some clients send a spare line end after a body.
    if (input().starts_with("\r\n") && !std::exchange(skipped_line_end_, true)) {
      begin_ += 2;
      searched_ = 0;
    }
    if (input().starts_with(tls_handshake)) return refusal(400, "this port speaks plain HTTP, not HTTPS");
    if (const auto size = find_head_end()) {
      auto head = parser_.parse_head(input().substr(0, *size));
      if (!head) return tl::unexpected(std::move(head.error()));
      begin_ += *size;
      return std::optional{std::move(*head)};
    }
    if (input().size() >= Parser::max_head_bytes) {
      return refusal(431, "the first line and the headers are over the limit of 32 KiB");
    }
  } while (receive());
  if (socket_.at_end()) return refusal(cut_off, "the connection was closed");
  return std::optional<MessageHead>{};
}

/// Moves the data of successive chunks together, so that many small ones make one piece.
Parsed<MessageReader::Piece> MessageReader::decode() {
  char* const start = buffer_.get() + begin_;
  if (is_tunnel_) return Piece{{start, end_ - std::exchange(begin_, end_)}};
  std::size_t size = 0;
  while (holds_input() && !parser_.is_done()) {
    const auto step = parser_.parse_body(input());
    if (!step) return tl::unexpected(step.error());
    if (step->used == 0) break;
    begin_ += step->used;
    if (!step->body.empty() && step->body.data() != start + size) {
      std::memmove(start + size, step->body.data(), step->body.size());
    }
    size += step->body.size();
  }
  return Piece{{start, size}, parser_.is_done()};
}

Parsed<MessageReader::Piece> MessageReader::read_body() {
  do {
    auto piece = decode();
    if (!piece || !piece->is_nothing()) return piece;
    if (input().size() >= Parser::max_head_bytes) {
      return refusal(400, "a chunk's header or the trailers are over the limit of 32 KiB");
    }
  } while (receive());
  if (!socket_.at_end()) return Piece{};
  if (socket_.error() == 0 && (is_tunnel_ || parser_.ends_with_connection())) return Piece{{}, true};
  return refusal(cut_off, "the connection was closed in the middle of the body");
}

}  // namespace pagewarm::http
