#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace pagewarm::trace {

/// A statistic, and its range over up to eight stretches of time that hold equally many values.
struct Estimate {
  double value = 0, low = 0, high = 0;
  std::size_t stretches = 0;
};

/// Any number of values in bounded memory. No result depends on the order of adding or merging.
/// Percentiles are exact while the values fit in the sample, and within 0.4% after that.
class Distribution {
 public:
  explicit Distribution(std::size_t sample_size = 4096) : sample_size_(sample_size) {}

  /// `value` is not negative.
  void add(std::int64_t t, float value);
  /// Quicker, for a value whose time does not matter. It skips the sample, so the estimates do not see it.
  void add(float value);
  void merge(const Distribution& other);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// By nearest rank, for a `fraction` up to 1. Zero when empty.
  [[nodiscard]] double percentile(double fraction) const;

  [[nodiscard]] Estimate estimate_percentile(double fraction) const;
  /// Past the sample's size, it is the sample's mean.
  [[nodiscard]] Estimate estimate_mean() const;

 private:
  struct Value {
    std::int64_t t;
    float value;
    std::uint32_t hash;  ///< Of the other two. The sample is the values with the lowest hashes.
  };

  void count_in_histogram(float value);
  void start_histogram();
  void thin_sample();
  /// In time order, and each sorted. As many as can have `least` values each, and at least one.
  [[nodiscard]] std::vector<std::vector<double>> stretches(std::size_t least) const;

  std::size_t sample_size_;
  std::uint64_t count_ = 0;
  float max_ = 0;
  std::uint64_t hash_limit_ = std::uint64_t{1} << 32;
  std::vector<Value> sample_;
  std::vector<std::uint64_t> histogram_;  ///< Up to the highest bucket in use. Empty while the sample holds all.
};

}  // namespace pagewarm::trace
