#pragma once

#include <cstddef>

#include "base/time.h"

namespace pagewarm::http {

struct Limits {
  std::size_t connections = 10'000;            ///< Fewer where the descriptor limit is low.
  std::size_t large_request_bytes = 32 << 20;  ///< The memory that requests of unusual size may hold, all together.
  Duration head = 10s;                         ///< For a request's line and headers.
  Duration idle = 75s;                         ///< Between requests.
  Duration stall = 60s;  ///< For a client that neither takes more of a reply nor sends more of a body.
};

}  // namespace pagewarm::http
