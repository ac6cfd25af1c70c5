#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tools/compare/measurements.h"

namespace pagewarm::report {

/// Any number of timed values in bounded memory. No result depends on the order of adding or merging.
/// Percentiles are exact while the values fit in the sample, and within 0.4% after that.
class Distribution {
 public:
  explicit Distribution(std::size_t sample_size = 4096) : sample_size_(sample_size) {}

  /// `value` is not negative.
  void add(std::int64_t t, float value);
  void merge(const Distribution& other);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// By nearest rank, for a `fraction` up to 1. There must be a value.
  [[nodiscard]] double percentile(double fraction) const;

  /// The percentile, with its range over up to eight stretches of time that hold equally many values.
  [[nodiscard]] compare::Figure figure(std::string column, double fraction) const;
  /// The same for the mean, which past the sample's size is the sample's.
  [[nodiscard]] compare::Figure mean(std::string column) const;

 private:
  struct Value {
    std::int64_t t;
    float value;
    std::uint32_t ticket;  ///< A hash of the other two. The sample is the values with the lowest tickets.
  };

  void count_in_histogram(float value);
  void start_histogram();
  void thin_sample();
  /// In time order, and each sorted. As many as can have `least` values each, and at least one.
  [[nodiscard]] std::vector<std::vector<double>> stretches(std::size_t least) const;

  std::size_t sample_size_;
  std::uint64_t count_ = 0;
  float max_ = 0;
  std::uint64_t ticket_limit_ = std::uint64_t{1} << 32;
  std::vector<Value> sample_;
  std::vector<std::uint32_t> histogram_;  ///< Empty while the sample holds every value.
};

}  // namespace pagewarm::report
