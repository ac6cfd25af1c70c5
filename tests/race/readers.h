#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "base/time.h"
#include "tests/race/books.h"
#include "tools/bench/fetcher.h"

namespace pagewarm::race {

struct Waits {
  double total_s = 0;   ///< Of all readers, for all pages.
  double first_ms = 0;  ///< The mean for a reader's very first page.
};

/// Gives each row of pages a reader, who preloads two within the chapter. Throws if any page fails.
[[nodiscard]] Waits read_pages(bench::Fetcher& fetcher, std::span<const bench::SharedChapter> rows, Duration think);

/// Each book's first `chapters`, as a server at `url` has them.
[[nodiscard]] std::vector<bench::SharedChapter> pages_at(const std::string& url, std::span<const Book> books,
                                                         std::size_t chapters);

}  // namespace pagewarm::race
