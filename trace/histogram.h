#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/time.h"

namespace pagewarm::trace {

/// Percentiles of any number of durations in fixed memory. Each doubling has 16 buckets, so a percentile is within
/// about 3% of the true one; the count and the maximum are exact. Adding is a few instructions, and never allocates.
class Histogram {
 public:
  void add(Duration duration);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] Duration max() const { return max_; }
  /// By nearest rank, for a `fraction` from 0 to 1. Zero when empty.
  [[nodiscard]] Duration percentile(double fraction) const;

 private:
  static constexpr int fine_bits = 4;
  static constexpr int range_bits = 44;  ///< Nanoseconds: nearly five hours. Longer ones share the last bucket.

  [[nodiscard]] static std::size_t bucket_of(std::uint64_t nanoseconds);
  [[nodiscard]] static Duration middle_of(std::size_t bucket);

  std::uint64_t count_ = 0;
  Duration max_{};
  std::array<std::uint64_t, (range_bits - fine_bits + 1) << fine_bits> buckets_{};
};

}  // namespace pagewarm::trace
