#include "trace/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace pagewarm::trace {

// Like a small floating-point number: how far the value is shifted, then its leading bits.
std::size_t Histogram::bucket_of(std::uint64_t nanoseconds) {
  const std::uint64_t value = std::min(nanoseconds, (std::uint64_t{1} << range_bits) - 1);
  const auto shift = static_cast<std::size_t>(std::bit_width(value >> (fine_bits + 1)));
  return (shift << fine_bits) + static_cast<std::size_t>(value >> shift);
}

Duration Histogram::middle_of(std::size_t bucket) {
  const std::size_t shift = std::max<std::size_t>(bucket >> fine_bits, 1) - 1;
  const std::uint64_t lowest = std::uint64_t{bucket - (shift << fine_bits)} << shift;
  return std::chrono::nanoseconds(lowest + (std::uint64_t{1} << shift) / 2);
}

void Histogram::add(Duration duration) {
  ++count_;
  max_ = std::max(max_, duration);
  ++buckets_[bucket_of(std::max(duration, Duration{}) / 1ns)];
}

Duration Histogram::percentile(double fraction) const {
  const auto rank = static_cast<std::uint64_t>(std::max(1.0, std::ceil(fraction * static_cast<double>(count_))));
  if (rank >= count_) return max_;
  std::size_t bucket = 0;
  for (std::uint64_t seen = buckets_[0]; seen < rank; seen += buckets_[bucket]) ++bucket;
  return std::min(middle_of(bucket), max_);
}

}  // namespace pagewarm::trace
