#pragma once

#include <optional>

#include "daemon/http/exchange.h"
#include "daemon/http/parser.h"

namespace pagewarm::http {

/// Fills in what a request's head says, and as much as can be of one that must be refused.
[[nodiscard]] std::optional<Refusal> interpret(MessageHead head, Request& request);

}  // namespace pagewarm::http
