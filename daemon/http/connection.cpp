#include "daemon/http/connection.h"

#include <fmt/core.h>

#include <array>

#include "daemon/http/parser.h"

namespace pagewarm::http {
namespace {

constexpr std::size_t usual_request_bytes = 2 << 10;
/// Even at the limit of connections, requests that hold no more than this fit in little memory.
constexpr std::size_t uncharged_bytes = 6 << 10;
constexpr Duration max_linger = 3s;
/// How long a stream may be quiet for a client that has stopped sending, which has nearly always closed.
constexpr Duration max_quiet = 1s;

/// Thousands of empty headers take far more memory than their text.
std::size_t memory_of(const Request& request) {
  std::size_t bytes = 2 * request.target.size() + request.body.capacity();
  for (const auto& [name, value] : request.headers) bytes += name.size() + value.size();
  return bytes + request.headers.capacity() * sizeof(Headers::value_type);
}

Refusal too_many_large_requests(const Limits& limits) {
  return {503, fmt::format("large requests are at their limit of {} MiB together; try again shortly",
                           limits.large_request_bytes >> 20)};
}

}  // namespace

Connection::Connection(Server& server, Descriptor socket, std::string address, const Site& site)
    : server_(server),
      site_(site),
      address_(std::move(address)),
      socket_(server.sockets(), std::move(socket), [this] { turn(); }),
      reader_(socket_, usual_request_bytes),
      writer_(socket_),
      deadline_(Clock::now() + server.limits().head) {}

Connection::~Connection() {
  charge(0);
  if (answer_) answer_->exchange->connection_ = nullptr;
}

void Connection::start(std::list<Connection>::iterator place, std::optional<Refusal> refusal) {
  place_ = place;
  if (refusal) open_exchange(tl::unexpected(std::move(*refusal)));
  socket_.wake();
}

void Connection::turn() {
  if (state_ == State::awaiting) await_request();
  if (state_ == State::answering) deliver_body();
  if (state_ == State::answering) send_reply();
  if (state_ == State::lingering) linger();
  if (state_ == State::closed) server_.remove(place_);
}

void Connection::await_request() {
  auto head = reader_.read_head();
  if (head && *head) return open_exchange(std::move(**head));
  if (!head && head.error().status != MessageReader::cut_off) return open_exchange(tl::unexpected(head.error()));

  const Duration allowed = server_.limits().head;
  if (reader_.holds_input() && !std::exchange(is_mid_head_, true)) deadline_ = Clock::now() + allowed;
  reader_.rest();
  if (head && holds_too_much()) return open_exchange(tl::unexpected(too_many_large_requests(server_.limits())));
  if (head && socket_.wait_until(deadline_)) return;
  if (head && is_mid_head_) {
    const auto message = fmt::format("the request's line and headers took over {:g} s to arrive", to_seconds(allowed));
    return open_exchange(tl::unexpected(Refusal{408, message}));
  }
  state_ = State::closed;
}

void Connection::open_exchange(Parsed<MessageHead> head) {
  Request request{.address = address_, .trusted = site_.trusted, .arrived = Clock::now()};
  Reply::Terms terms;
  if (head) terms = {head->method == "HEAD", head->is_http_1_0, head->keep_alive};
  const std::optional<Refusal> refusal = head ? interpret(std::move(*head), request) : head.error();

  const auto exchange = std::make_shared<Exchange>(*this, std::move(request));
  writer_.reset();
  answer_.emplace(Answer{exchange, Reply{writer_, terms}});
  state_ = State::answering;
  ++requests_;
  ++server_.counts_.requests;
  if (refusal) return refuse(*refusal);
  if (holds_too_much()) return refuse(too_many_large_requests(server_.limits()));
  site_.router->dispatch(exchange);
}

void Connection::refuse(const Refusal& refusal) {
  is_input_spoilt_ = true;
  const auto left = std::exchange(answer_->left, nullptr);
  answer_->exchange->reply_error(refusal.status, refusal.message);
  if (left) left();
}

/// Also brings the server's account up to date.
bool Connection::holds_too_much() {
  const std::size_t bytes = reader_.buffer_bytes() + (answer_ ? memory_of(answer_->exchange->request()) : 0);
  charge(bytes > uncharged_bytes ? bytes : 0);
  if (charged_bytes_ == 0 || server_.large_request_bytes_ <= server_.limits().large_request_bytes) return false;
  server_.count_refusal(too_many_large_requests(server_.limits()).message);
  return true;
}

void Connection::charge(std::size_t bytes) {
  server_.large_request_bytes_ += bytes - std::exchange(charged_bytes_, bytes);
}

void Connection::deliver_body() {
  if (!answer_->got) return;
  if (!answer_->reply.has_started() && holds_too_much()) return refuse(too_many_large_requests(server_.limits()));
  const auto piece = reader_.read_body();
  if (!piece && piece.error().status == MessageReader::cut_off) return close_exchange(Ending::aborted);
  if (!piece) return refuse(piece.error());
  if (!piece->is_nothing()) return std::exchange(answer_->got, nullptr)(piece->bytes, piece->is_last);

  const Duration allowed = server_.limits().stall;
  if (answer_->reply.status() == 101 || socket_.wait_until(answer_->read_asked + allowed)) return;
  refuse({408, fmt::format("no more of the request's body arrived for {:g} s", to_seconds(allowed))});
}

void Connection::send_reply() {
  Answer& answer = *answer_;
  if (!writer_.flush()) {
    const bool may_recover = socket_.error() == 0 && answer.ending != Ending::aborted;
    if (may_recover && socket_.wait_until(*writer_.full_since() + server_.limits().stall)) return;
    socket_.reset_on_close();  // Or the kernel would go on holding the bytes for a client that does not read.
    return close_exchange(Ending::aborted);
  }
  if (answer.taken) {
    socket_.wake();  // What the handler does next waits until the others have had their turns.
    return std::exchange(answer.taken, nullptr)();
  }
  if (answer.ending) return close_exchange(*answer.ending);
  if (answer.reply.has_started() && !answer.reply.has_body()) return close_exchange(Ending::finished);
  if (socket_.peer_stopped() && !answer.got) watch_for_leaving();
}

void Connection::watch_for_leaving() {
  Reply& reply = answer_->reply;
  if (socket_.is_broken()) return close_exchange(Ending::aborted);
  if (!reply.has_started()) {
    reply.probe();
    if (!writer_.flush() && socket_.error() != 0) close_exchange(Ending::aborted);
  } else if (reply.is_open_ended() && !socket_.wait_until(answer_->last_write + max_quiet)) {
    close_exchange(Ending::aborted);
  }
}

void Connection::close_exchange(Ending ending) {
  const Answer answer = std::move(*answer_);
  answer_.reset();
  Exchange& exchange = *answer.exchange;
  exchange.connection_ = nullptr;
  if (answer.left) answer.left();
  --server_.counts_.requests;
  if (server_.observer_) {
    const int status = answer.reply.has_started() ? answer.reply.status() : Summary::client_left;
    server_.observer_({exchange.request(), exchange.phases(), status, writer_.body_bytes(), requests_,
                       ending == Ending::aborted, Clock::now() - exchange.request().arrived, writer_.waited(),
                       site_.mask});
  }
  if (ending == Ending::aborted && answer.reply.ends_with_connection()) {
    socket_.reset_on_close();
    state_ = State::closed;
  } else if (ending == Ending::finished && answer.reply.keeps_alive()) {
    await_next();
  } else {
    socket_.stop_sending();
    const bool may_send_more = is_input_spoilt_ || !reader_.is_body_read() || reader_.holds_input();
    state_ = ending == Ending::finished && may_send_more ? State::lingering : State::closed;
    deadline_ = Clock::now() + max_linger;
    reader_.discard();
    charge(0);
  }
}

void Connection::await_next() {
  state_ = State::awaiting;
  is_mid_head_ = false;
  deadline_ = Clock::now() + server_.limits().idle;
  reader_.expect(Message::request);
  socket_.wake();
}

/// Closing with input unread sends a reset, which can overtake the reply that says what was wrong.
void Connection::linger() {
  std::array<char, 32 << 10> discarded;
  if (socket_.receive(discarded) > 0) socket_.wake();
  if (socket_.at_end() || !socket_.wait_until(deadline_)) state_ = State::closed;
}

void Connection::before_writing() {
  Answer& answer = *answer_;
  answer.last_write = Clock::now();
  socket_.wake();
  if (answer.reply.has_started()) return;
  // A small body that nobody wants need not cost the connection.
  if (!is_input_spoilt_ && !answer.has_read && !reader_.is_body_read()) is_input_spoilt_ = !reader_.read_body();
  if (is_input_spoilt_ || !reader_.is_body_read() || server_.is_stopping_) answer.reply.close_afterwards();
}

void Connection::end_as(Ending ending) {
  answer_->ending = ending;
  answer_->got = nullptr;
  answer_->exchange->connection_ = nullptr;
  socket_.wake();
}

}  // namespace pagewarm::http
