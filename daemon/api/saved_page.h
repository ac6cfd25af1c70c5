#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace pagewarm::api {

/// What `GET /api/progress/PATH` answers. Where nothing is saved, only `chapter` and `chapter_url` are set.
struct SavedPage {
  std::string chapter, chapter_url;
  std::optional<std::string> page, url;
  std::optional<std::int64_t> number, pages;  ///< `number` counts from 1.
  std::optional<double> offset;          ///< The share of the page that had been scrolled past. Null: all was seen.
  std::vector<std::int64_t> wide;        ///< The numbers of the pages that are known to be spreads.
  std::optional<std::int64_t> saved_at;  ///< Milliseconds since the epoch.
  /// From this page up to the saved one, `wide` leaves out none.
  std::optional<std::int64_t> measured_from;
};

/// What `GET /api/saved/PATH` answers. Both lists are newest first.
struct SavedPages {
  std::vector<SavedPage> recent;    ///< The latest in each of the series last read, at any depth.
  std::vector<SavedPage> chapters;  ///< In the folder itself.
};

[[nodiscard]] std::string to_json(const SavedPage& saved);
[[nodiscard]] std::string to_json(const SavedPages& saved);

/// The body of `PUT /api/progress/PATH`: a page by its name, or by its `url` from a listing. It holds one at least.
struct PageChoice {
  std::optional<std::string> page, url;
  std::optional<std::int64_t> number;  ///< The page's, in the listing that `wide` was counted in.
  std::optional<double> offset;
  std::vector<std::int64_t> wide;
  std::optional<std::int64_t> measured_from;
  std::optional<std::int64_t> saved_at;  ///< When it was read, by the daemon's clock. Null: as the request arrives.
};

Result<PageChoice> parse_page_choice(std::string_view json);

}  // namespace pagewarm::api
