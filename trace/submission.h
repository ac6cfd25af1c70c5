#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/result.h"
#include "trace/events.h"
#include "trace/tracer.h"

// Events that a browser or another service sends. Nothing is passed through: each line is written afresh, from the
// known fields that have the right type.
namespace pagewarm::trace {

struct Sender {
  enum class Kind { browser, service };

  Kind kind = Kind::browser;
  Text user;                                 ///< Who is signed in, if anyone. An event's own `user` is ignored.
  std::size_t allowance = 0;                 ///< How many events to look at.
  std::string (*mask)(Text path) = nullptr;  ///< Decodes a `path`, and takes its secrets out.
};

struct Receipt {
  std::size_t written = 0, skipped = 0, past_allowance = 0;
  std::string first_problem;  ///< Why the first was skipped. It holds none of the sender's text.
};

/// Fails, having written nothing, unless `json` is an array.
Result<Receipt> submit(Tracer& tracer, Text json, const Sender& sender);

}  // namespace pagewarm::trace
