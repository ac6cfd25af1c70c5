#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "tools/bench/fetcher.h"
#include "tools/bench/reader.h"
#include "tools/bench/tally.h"

namespace pagewarm::bench {

/// Some readers going through their chapters side by side.
struct Reading {
  Tally tally;
  std::vector<Page> last_pages;  ///< Each reader's, so surely warm.
  bool finished = false;
};

struct ReadingOptions {
  std::size_t readers = 1;
  Pace pace;
  bool read_ahead = true;
  bool stop_if_turned_away = false;  ///< Before any page has come.
  /// Called at least ten times a second. False ends the reading.
  std::function<bool(const Counts&)> goes_on;
};

/// Deals the chapters out like cards, so that they are begun in about the order given.
[[nodiscard]] Reading read_through(Fetcher& fetcher, std::span<const SharedChapter> chapters,
                                   const ReadingOptions& options);

}  // namespace pagewarm::bench
