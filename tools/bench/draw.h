#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tools/bench/catalogue.h"

namespace pagewarm::bench {

struct Draw {
  /// All different, in the order to read them. Fewer than wanted if the library has no more.
  std::vector<SharedChapter> chapters;
  std::size_t looks = 0;
  std::size_t unreadable = 0;  ///< Chapters and folders that were passed over...
  std::string first_problem;   ///< ...and why the first was.
};

struct DrawOptions {
  std::size_t chapters = 0;
  std::size_t pages = 0;  ///< Each chapter is cut to this many.
  std::uint64_t seed = 0;
  std::function<void(std::size_t found)> on_progress;
};

/// Draws chapters without replacement. Each draw walks down from the top at random, so the cost goes with the number
/// drawn and not with the library. Read-ahead warms the chapter after the one being read, so where both are drawn the
/// later comes first. The same seed and library give the same draw. Fails if the top cannot be read, or a look times
/// out.
Result<Draw> draw_chapters(Catalogue& catalogue, const DrawOptions& options);

}  // namespace pagewarm::bench
