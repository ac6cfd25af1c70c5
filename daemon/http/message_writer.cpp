#include "daemon/http/message_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace pagewarm::http {

void append_header(std::string& out, std::string_view name, std::string_view value) {
  if (name.empty() || std::ranges::any_of(name, [](unsigned char c) { return c <= ' ' || c == ':'; })) return;
  out.append(name).append(": ");
  const std::size_t start = out.size();
  out.append(value);
  std::replace_if(
      out.data() + start, out.data() + out.size(), [](unsigned char c) { return c < ' ' && c != '\t'; }, ' ');
  out.append("\r\n");
}

void MessageWriter::reset() {
  before_.clear();
  after_.clear();
  chunk_ = {};
  body_bytes_ = 0;
  waited_ = {};
  full_since_.reset();
}

void MessageWriter::add(Chunk chunk, Framing framing) {
  const std::size_t size = chunk.bytes.size();
  if (size == 0) return;  // In a chunked body it would be the end.
  chunk_ = std::move(chunk);
  if (framing == Framing::plain) return;
  before_ += fmt::format("{:x}\r\n", size);
  after_ = "\r\n";
}

bool MessageWriter::is_empty() const { return before_.empty() && chunk_.bytes.empty() && after_.empty(); }

bool MessageWriter::send_some() {
  std::array parts{part_of(before_), part_of(chunk_.bytes), part_of(after_)};
  const std::size_t sent = socket_.send(parts);
  const std::size_t of_text = std::min(sent, before_.size());
  const std::size_t of_body = std::min(sent - of_text, chunk_.bytes.size());
  before_.erase(0, of_text);
  chunk_.bytes.remove_prefix(of_body);
  after_.erase(0, sent - of_text - of_body);
  body_bytes_ += of_body;
  return sent > 0;
}

bool MessageWriter::flush() {
  if (full_since_ && socket_.is_writable()) {
    waited_ = waited();
    full_since_.reset();
  }
  while (!is_empty()) {
    if (send_some()) continue;
    if (!full_since_) full_since_ = Clock::now();
    return false;
  }
  chunk_ = {};
  return true;
}

}  // namespace pagewarm::http
