#pragma once

#include <functional>
#include <span>

#include "tools/bench/reader.h"

namespace pagewarm::race {

/// What some of perf-bench's readers waited.
struct Waits {
  double total_s = 0, longest_s = 0;
  double first_ms = 0;  ///< The mean for a reader's very first page.
};

/// Gives each row of pages a reader, and tells `on_progress` how many pages have come. Throws if any fails.
[[nodiscard]] Waits read_pages(bench::Fetcher& fetcher, std::span<const bench::SharedChapter> rows, bench::Pace pace,
                               const std::function<void(std::size_t)>& on_progress = {});

}  // namespace pagewarm::race
