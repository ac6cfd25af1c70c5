#pragma once

#include <cstdint>
#include <string_view>

#include "daemon/http/exchange.h"

// Conditional and range requests, as RFC 9110 sections 13 and 14 have them.
namespace pagewarm::http {

/// The file as it is now.
struct Representation {
  std::uint64_t size = 0;
  std::string_view etag;      ///< Strong, quotes included.
  std::int64_t modified = 0;  ///< Seconds since the epoch.
};

/// What to send of it.
struct Selection {
  int status = 200;  ///< Or 206, 304, 412 or 416; for the last three, `length` is 0.
  std::uint64_t offset = 0, length = 0;
};

/// For GET and HEAD. A Range that is malformed, or that asks for several ranges, gets the whole file.
[[nodiscard]] Selection select(const Request& request, const Representation& file);

/// The status, ETag, Last-Modified, Accept-Ranges and, where one is due, Content-Range.
[[nodiscard]] Head head_for(const Selection& selection, const Representation& file);

}  // namespace pagewarm::http
