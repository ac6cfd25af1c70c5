#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "daemon/http/exchange.h"
#include "readahead/plan/reach.h"
#include "readahead/storage/path.h"

namespace pagewarm::warm {

/// "Reader R is at page P": what a request, an inotify event and `POST /api/ahead` all come down to.
struct Sighting {
  std::string reader;       ///< Any text that tells readers apart.
  std::string user;         ///< Empty without sign-in, and for a neighbour.
  std::string_view source;  ///< A literal: "request", "watch", or "api" for a page that is yet to be fetched.
  storage::Path path;       ///< A page, or a chapter. Anything else is ignored.
  /// Left empty, it is earned by turning pages, so that a grid of covers starts next to nothing.
  std::optional<plan::Reach> reach;
  std::optional<std::uint64_t> offset;  ///< In a chapter that is one file: where the last range asked for ends.
  std::size_t page = 0;                 ///< For a chapter, without `offset`: how many pages in the reader is, roughly.
};

/// Readers are told apart by user, address and User-Agent.
[[nodiscard]] std::string reader_of(const http::Request& request);
/// False with `X-Read-Ahead: 0`.
[[nodiscard]] bool moves_its_reader(const http::Request& request);

}  // namespace pagewarm::warm
