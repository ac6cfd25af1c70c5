#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>

#include "daemon/http/exchange.h"

namespace pagewarm::http {

/// Why a message cannot be read, with the status that a client who sent it gets.
struct Refusal {
  int status = 400;
  std::string message;
};

template <class T>
using Parsed = tl::expected<T, Refusal>;

/// The first line and the headers of a request or of a reply.
struct MessageHead {
  std::string method, target;  ///< Of a request.
  int status = 0;              ///< Of a reply.
  Headers headers;
  std::optional<std::uint64_t> length;  ///< From Content-Length.
  bool is_chunked = false;
  bool is_http_1_0 = false;
  bool keep_alive = false;
};

enum class Message { request, reply, reply_to_head };

/// Parses one message after another with Beast, and refuses any whose length could be read in two ways. Does no I/O.
class Parser {
 public:
  static constexpr std::size_t max_head_bytes = 32 << 10;

  Parser();
  ~Parser();

  /// Starts on a new message.
  void expect(Message message);

  /// `text` is a whole head, with its closing blank line.
  [[nodiscard]] Parsed<MessageHead> parse_head(std::string_view text);

  struct Step {
    std::size_t used = 0;   ///< 0: it needs more input.
    std::string_view body;  ///< A part of the input.
  };
  [[nodiscard]] Parsed<Step> parse_body(std::string_view input);

  [[nodiscard]] bool is_done() const;
  /// The body has no length, and lasts until the connection closes.
  [[nodiscard]] bool ends_with_connection() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The standard phrase for a status, such as "Not Found".
[[nodiscard]] std::string_view reason_phrase(int status);

/// Fills in what a request's head says, and as much as can be of one that must be refused.
[[nodiscard]] std::optional<Refusal> interpret(MessageHead head, Request& request);

}  // namespace pagewarm::http
