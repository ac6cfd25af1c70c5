#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>

#include "daemon/http/exchange.h"
#include "daemon/http/message_reader.h"
#include "daemon/http/message_writer.h"
#include "daemon/http/reply.h"
#include "daemon/http/server.h"
#include "daemon/http/socket.h"

namespace pagewarm::http {

/// One client's connection: it reads a request, has it answered, and only then reads the next. Everything happens in
/// its socket's turns, so a handler's calls on the exchange never run other handlers' code or destroy anything.
class Connection {
 public:
  Connection(Server& server, Descriptor socket, std::string address, const Site& site);
  Connection(const Connection&) = delete;
  ~Connection();

  /// `place` is where the server keeps this. With a refusal, that is all that the client gets.
  void start(std::list<Connection>::iterator place, std::optional<Refusal> refusal);

 private:
  friend class Exchange;
  enum class State { awaiting, answering, lingering, closed };
  enum class Ending { finished, aborted };

  /// What lasts for one exchange.
  struct Answer {
    ExchangePtr exchange;
    Reply reply;
    std::function<void()> taken, left;
    std::function<void(std::string_view, bool)> got;
    std::optional<Ending> ending;  ///< As the handler wants it, once what it wrote has been sent.
    bool has_read = false;
    TimePoint read_asked, last_write;
  };

  void turn();
  void await_request();
  void open_exchange(Parsed<MessageHead> head);
  void refuse(const Refusal& refusal);
  [[nodiscard]] bool holds_too_much();
  void charge(std::size_t bytes);
  void deliver_body();
  void send_reply();
  void watch_for_leaving();
  void close_exchange(Ending ending);
  void await_next();
  void linger();

  // For the exchange's calls.
  void before_writing();
  void end_as(Ending ending);

  Server& server_;
  const Site site_;
  const std::string address_;
  std::list<Connection>::iterator place_;
  Socket socket_;
  MessageReader reader_;
  MessageWriter writer_;
  State state_ = State::awaiting;
  TimePoint deadline_;            ///< Of awaiting or lingering.
  bool is_mid_head_ = false;      ///< `deadline_` is for the rest of a head.
  bool is_input_spoilt_ = false;  ///< Where the next request starts is unknown.
  std::int64_t requests_ = 0;
  std::size_t charged_bytes_ = 0;  ///< Its part of the server's `large_request_bytes_`.
  std::optional<Answer> answer_;
};

}  // namespace pagewarm::http
