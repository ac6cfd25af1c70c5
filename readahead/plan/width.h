#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/time.h"

namespace pagewarm::plan {

/// Finds how many reads a storage takes at once before they queue, as a delay-based TCP finds its window: it widens
/// while reads stay as quick as the quickest seen, and narrows when they slow. Reads that queue gain nothing, and a
/// reader who arrives has to wait behind them.
class Width {
 public:
  static constexpr std::size_t narrowest = 2, widest = 32;

  [[nodiscard]] std::size_t value() const { return value_; }

  /// A read that has taken this long is stuck on something of its own, and no longer counts against the width.
  [[nodiscard]] Duration stall_after() const;

  /// The latest read that went to the storage took this long.
  [[nodiscard]] Duration latest() const { return latest_; }

  /// A read had to wait for a place. Without that, there is no reason to widen.
  void was_limiting() { was_limiting_ = true; }

  /// A read that went to the storage has ended.
  void sample(TimePoint started, Duration took, TimePoint now);

 private:
  struct Round {
    std::size_t width = 0;
    Duration median{};
  };

  void judge_round(Duration median);
  [[nodiscard]] bool narrowing_is_vain(Duration median) const;

  std::size_t value_ = narrowest + 1;
  bool is_doubling_ = true;
  bool was_limiting_ = false;
  TimePoint changed_at_;
  Duration latest_{};
  std::vector<Duration> round_;
  std::optional<Duration> unqueued_, typical_;
  std::optional<Round> narrowed_from_;  ///< The first of the slow rounds that lead up to this one.
};

}  // namespace pagewarm::plan
