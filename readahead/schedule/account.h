#pragma once

#include <cstddef>
#include <cstdint>

#include "readahead/schedule/chapter.h"

namespace pagewarm::engine {

struct Totals {
  std::uint64_t hits = 0, misses = 0;
  std::uint64_t warmed_bytes = 0, wasted_bytes = 0;
  std::uint64_t starts = 0, starts_waited = 0;  ///< Sittings that began on a sleeping disk.
  std::uint64_t wake_ups_hidden = 0;            ///< Starts that ran from a held place while the disk woke.
  Duration saved{};                             ///< What those wake-ups took. No other saving can be measured.
  std::uint64_t wake_ups_caused = 0;            ///< By filling the deck.
};

/// What came of read-ahead. This is the one place where a hit is told from a miss.
class Account {
 public:
  explicit Account(Env& env) : env_(env) {}

  /// Someone has got this page, whose part is still as they found it. With `counts` off it stays out of the totals, so
  /// that a copy does not drown them.
  void note_use(Chapter& chapter, std::size_t page, Audience audience, const Timing& timing, bool counts);
  void count(const Chapter& chapter, std::size_t page, bool is_hit);
  /// Passes on to the disk what came of a warmed page.
  void judge(const Chapter& chapter, std::size_t page, Audience audience, bool was_slow);

  Totals totals;

 private:
  Env& env_;
};

}  // namespace pagewarm::engine
