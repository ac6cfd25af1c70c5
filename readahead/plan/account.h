#pragma once

#include <cstddef>
#include <cstdint>

#include "readahead/plan/chapter.h"
#include "trace/tracer.h"

namespace pagewarm::plan {

struct Totals {
  std::uint64_t hits = 0, misses = 0;
  std::uint64_t warmed_bytes = 0, wasted_bytes = 0;
  Duration saved{};
  std::uint64_t wake_ups_hidden = 0;
};

/// What came of read-ahead. This is the one place where a hit is told from a miss; the totals, the trace and each
/// mount's standing all hear it from here.
class Account {
 public:
  Account(Env& env, trace::Tracer& tracer) : env_(env), tracer_(tracer) {}

  /// Someone has got this page, whose part is still as they found it. That stays out of the totals until a call with
  /// `is_a_reader`, so that a copy does not drown them.
  void note_use(Chapter& chapter, std::size_t page, Audience audience, const Timing& timing, bool is_a_reader);
  /// For a reader who waited somewhere near this page.
  void count_miss(const Chapter& chapter, std::size_t page) { count(chapter, page, Audience::neighbours, false); }
  /// Passes on to the mount what came of a warmed page.
  void judge(const Chapter& chapter, std::size_t page, Audience audience, bool was_slow);

  void note_warmed(std::uint64_t bytes) { totals_.warmed_bytes += bytes; }
  void note_wasted(std::uint64_t bytes);
  void note_hidden_wake_up(const Chapter& chapter, Duration took);
  void end_batch(Chapter& chapter, TimePoint now);

  [[nodiscard]] const Totals& totals() const { return totals_; }

 private:
  void count(const Chapter& chapter, std::size_t page, Audience audience, bool is_hit);

  Env& env_;
  trace::Tracer& tracer_;
  Totals totals_;
};

}  // namespace pagewarm::plan
