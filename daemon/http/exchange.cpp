#include "daemon/http/exchange.h"

#include "base/escape.h"
#include "daemon/http/connection.h"

namespace pagewarm::http {
namespace {

int status_of(Fault fault) {
  switch (fault) {
    case Fault::invalid:
      return 400;
    case Fault::forbidden:
      return 403;
    case Fault::missing:
      return 404;
    case Fault::broken:
      return 422;
    case Fault::system:
      return 502;
    case Fault::overloaded:
      return 503;
    case Fault::timeout:
      return 504;
  }
  return 500;
}

Head json_head(int status, Headers headers) {
  headers.emplace_back("Content-Type", "application/json");
  headers.emplace_back("Cache-Control", "no-store");
  headers.emplace_back("X-Content-Type-Options", "nosniff");
  return {status, std::move(headers)};
}

}  // namespace

void Exchange::reply(Head head, std::string body) {
  if (is_over()) return;
  if (connection_->answer_->reply.has_started()) return abort();
  const auto owner = std::make_shared<const std::string>(std::move(body));
  begin(std::move(head), owner->size());
  write({owner, *owner}, nullptr);
  finish();
}

void Exchange::reply_json(std::string body, int status, Headers more) {
  reply(json_head(status, std::move(more)), std::move(body));
}

void Exchange::reply_error(const Error& error) { reply_error(status_of(error.fault), error.message); }

void Exchange::reply_error(int status, std::string_view message, Headers more) {
  if (status == 503) more.emplace_back("Retry-After", "1");
  std::string body = R"({"error":)";
  append_json_string(body, message);
  reply(json_head(status, std::move(more)), body + "}\n");
}

void Exchange::begin(Head head, std::optional<std::uint64_t> length) {
  if (is_over()) return;
  if (head.status == 101) {
    connection_->reader_.become_tunnel();
    connection_->answer_->has_read = true;  // What has already come is the handler's, not a body to discard.
  }
  // Asking for revalidation is not enough: Back shows what a browser has stored without asking.
  for (auto& [name, value] : head.headers) {
    if (request_.can_sign_out && name == "Cache-Control" && value.starts_with("private")) value = "private, no-store";
  }
  connection_->answer_->reply.begin(std::move(head), length);
}

void Exchange::write(Chunk chunk, std::function<void()> taken) {
  if (is_over()) return;
  connection_->before_writing();
  Connection::Answer& answer = *connection_->answer_;
  if (answer.reply.write(std::move(chunk))) {
    answer.taken = std::move(taken);
  } else {
    connection_->end_as(Connection::Ending::aborted);
  }
}

void Exchange::finish() {
  if (is_over()) return;
  connection_->before_writing();
  connection_->answer_->left = nullptr;
  const bool is_whole = connection_->answer_->reply.finish();
  connection_->end_as(is_whole ? Connection::Ending::finished : Connection::Ending::aborted);
}

void Exchange::abort() {
  if (is_over()) return;
  connection_->answer_->left = nullptr;
  connection_->end_as(Connection::Ending::aborted);
}

void Exchange::read(std::function<void(std::string_view, bool)> got) {
  if (is_over()) return;
  Connection::Answer& answer = *connection_->answer_;
  const bool is_first = !std::exchange(answer.has_read, true);
  if (is_first && lists_token(request_.headers, "Expect", "100-continue")) answer.reply.invite_body();
  answer.got = std::move(got);
  answer.read_asked = Clock::now();
  connection_->socket_.wake();
}

void Exchange::on_gone(std::function<void()> left) {
  if (!is_over()) connection_->answer_->left = std::move(left);
}

}  // namespace pagewarm::http
