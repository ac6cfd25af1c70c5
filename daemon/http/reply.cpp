#include "daemon/http/reply.h"

#include <ctime>

#include "daemon/http/date.h"
#include "daemon/http/parser.h"

namespace pagewarm::http {

namespace {

const std::string& date_line() {
  thread_local std::time_t formatted_at = -1;
  thread_local std::string line;
  if (const std::time_t now = std::time(nullptr); std::exchange(formatted_at, now) != now) {
    line = "Date: " + format_date(now) + "\r\n";
  }
  return line;
}

}  // namespace

void Reply::begin(Head head, std::optional<std::uint64_t> length) {
  if (has_started_) return;
  head_ = std::move(head);
  length_ = length;
}

bool Reply::has_body() const { return !terms_.is_head && status() != 204 && status() != 304; }

bool Reply::write(Chunk chunk) {
  if (!head_) return false;
  start();
  if (!has_body()) return true;
  written_ += chunk.bytes.size();
  if (length_ && written_ > *length_) return false;
  writer_.add(std::move(chunk), is_chunked() ? MessageWriter::Framing::chunked : MessageWriter::Framing::plain);
  return true;
}

bool Reply::finish() {
  if (!head_) return false;
  start();
  if (is_chunked()) writer_.add_last_chunk();
  return !has_body() || !length_ || written_ == *length_;
}

void Reply::invite_body() {
  if (!has_started_ && !has_probed_ && !terms_.is_http_1_0) writer_.text() += "HTTP/1.1 100 Continue\r\n\r\n";
}

void Reply::probe() {
  if (!std::exchange(has_probed_, true)) writer_.text() += "HTTP/1.1 ";
}

void Reply::start() {
  if (std::exchange(has_started_, true)) return;
  probe();
  std::string& out = writer_.text();
  out.append(std::to_string(status())).append(" ").append(reason_phrase(status())).append("\r\n");
  out += date_line();
  for (const auto& [name, value] : head_->headers) append_header(out, name, value);
  append_framing(out);
  out += "\r\n";
}

void Reply::append_framing(std::string& out) const {
  if (status() == 101) return append_header(out, "Connection", "upgrade");
  if (length_ && status() != 204 && status() != 304) append_header(out, "Content-Length", std::to_string(*length_));
  if (is_chunked()) append_header(out, "Transfer-Encoding", "chunked");
  if (!keeps_alive()) {
    append_header(out, "Connection", "close");
  } else if (terms_.is_http_1_0) {
    append_header(out, "Connection", "keep-alive");
  }
}

}  // namespace pagewarm::http
