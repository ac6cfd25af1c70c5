#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace pagewarm::api {

/// What `GET /api/list/PATH` answers. Names are for showing; only a URL keeps bytes that are not UTF-8.
struct Listing {
  struct Entry {
    std::string name, url;
    std::string type;  ///< "folder", "chapter", "page" or "file".
    std::optional<std::uint64_t> size;
  };

  std::string path;
  std::vector<Entry> entries;
  std::optional<std::string> next, next_url;
  std::optional<std::string> series_url;  ///< Of this chapter, or of the chapters in this folder.
};

[[nodiscard]] std::string to_json(const Listing& listing);
Result<Listing> parse_listing(std::string_view json);

/// What it answers with `?series=1`.
struct SeriesListing : Listing {
  bool is_complete = false;  ///< Every folder below has been scanned.
};

[[nodiscard]] std::string to_json(const SeriesListing& listing);

/// What it answers for an archive that cannot be read.
struct BrokenChapter {
  std::string error;
  std::optional<std::string> next, next_url;
};

[[nodiscard]] std::string to_json(const BrokenChapter& chapter);

/// The body of `POST /api/ahead`: a page or chapter, by its `path` or by its `url` from a listing.
struct Position {
  std::optional<std::string> path, url, reader;
};

Result<Position> parse_position(std::string_view json);

}  // namespace pagewarm::api
