#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "base/time.h"
#include "tests/race/books.h"
#include "tools/bench/fetcher.h"

namespace pagewarm::race {

/// No read-ahead can have had time for a reader's first pages.
inline constexpr std::size_t run_in_pages = 8;

struct Habits {
  std::size_t chapters = 3;  ///< Read from the start of the book, which may hold more.
  Duration think = 250ms;
  Duration pause{};  ///< Spent on every eighth page in place of `think`, if longer.
};

struct Waits {
  double total_s = 0;        ///< Of all readers, for all pages.
  double blank_s = 0;        ///< The same, after each reader's run-in.
  double first_page_ms = 0;  ///< The mean for a reader's very first page.
};

/// Gives each book a reader, who preloads two pages within the chapter. They start a tenth of a second apart.
/// Throws if any page fails.
[[nodiscard]] Waits read_books(bench::Fetcher& fetcher, const std::string& url, std::span<const Book> books,
                               const Habits& habits);

}  // namespace pagewarm::race
