#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/time.h"

namespace pagewarm::engine {

/// Finds how many reads a storage takes at once before they queue, as a delay-based TCP finds its window: it rises
/// while reads stay as quick as the quickest seen, and falls when they slow. Reads that queue gain nothing, and a
/// reader who arrives has to wait behind them.
class ConcurrencyLimit {
 public:
  static constexpr std::size_t min = 2, max = 32;

  explicit ConcurrencyLimit(std::size_t initial) : value_(initial) {}

  [[nodiscard]] std::size_t value() const { return value_; }
  /// Reads have never been seen to queue, so the storage may well take more.
  [[nodiscard]] bool is_starting() const { return is_starting_; }
  /// What a read has taken lately, and what it takes when it does not queue. Zero until known.
  [[nodiscard]] Duration typical() const { return typical_; }
  [[nodiscard]] Duration unqueued() const { return unqueued_.value_or(Duration{}); }
  /// A read that has taken this long is stuck on something of its own, and no longer counts against the limit.
  [[nodiscard]] Duration stall_after() const;

  /// A read had to wait for a slot. Without that, there is no reason to rise.
  void was_limiting() { was_limiting_ = true; }
  /// A read that went to the storage has ended.
  void sample(TimePoint started, Duration took, TimePoint now);

 private:
  struct Round {
    std::size_t limit = 0;
    Duration median{};
  };

  void judge_round(Duration median);
  [[nodiscard]] bool lowering_is_vain(Duration median) const;

  std::size_t value_, quick_rounds_ = 0;
  bool is_starting_ = true, was_limiting_ = false;
  TimePoint changed_at_;
  std::vector<Duration> round_;
  Duration typical_{}, quickest_ = Duration::max();
  std::optional<Duration> unqueued_;
  std::optional<Round> lowered_from_;  ///< The first of the slow rounds that lead up to this one.
};

}  // namespace pagewarm::engine
