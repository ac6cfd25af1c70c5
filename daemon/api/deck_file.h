#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace pagewarm::api {

/// deck.json, in which the deck was kept before version 3 of the database.
struct DeckFile {
  struct Place {
    std::string chapter, location, client;  ///< Percent-encoded.
    std::string user;
    std::uint64_t page = 0;
    double pace_ms = 1000;
    std::optional<std::uint64_t> swallows_ahead;  ///< Set if its service read whole chapters.
    bool added = false;
    std::int64_t read_at = 0;
    std::string user_removed;
  };
  struct Mount {
    std::string point;
    double wake_ms = 0;
  };
  struct Totals {
    std::int64_t since = 0, hits = 0, misses = 0, warmed_bytes = 0, wasted_bytes = 0, wake_ups_hidden = 0;
    double saved_ms = 0;
  };

  int format = 1;
  Totals totals;
  std::vector<Place> places;
  std::vector<Mount> mounts;
};

Result<DeckFile> parse_deck_file(std::string_view json);

}  // namespace pagewarm::api
