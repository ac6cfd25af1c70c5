#include "trace/distribution.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

namespace pagewarm::trace {
namespace {

// A float's exponent and first seven bits of fraction are a bucket number: 128 buckets to each doubling.
constexpr int ignored_bits = 16;
constexpr std::uint32_t first_bucket = std::bit_cast<std::uint32_t>(0x1p-11F) >> ignored_bits;
constexpr std::uint32_t last_bucket = std::bit_cast<std::uint32_t>(0x1p30F) >> ignored_bits;

/// Eight a side let a comparison carry 321 figures, and more would make each stretch noisier.
constexpr std::size_t max_stretches = 8;

double middle_of_bucket(std::size_t index) {
  if (index == 0) return 0;
  return std::bit_cast<float>(static_cast<std::uint32_t>(first_bucket + index) << ignored_bits |
                              1 << (ignored_bits - 1));
}

std::uint32_t hash_of(std::int64_t t, float value) {
  constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
  std::uint64_t hash = (static_cast<std::uint64_t>(t) + std::bit_cast<std::uint32_t>(value)) * golden;
  hash = (hash ^ hash >> 32) * golden;
  return static_cast<std::uint32_t>(hash >> 32);
}

/// Interpolated, so that a short stretch reads neither higher nor lower than a long one.
double centred_percentile(const std::vector<double>& sorted, double fraction) {
  const auto size = static_cast<double>(sorted.size());
  const double place = std::clamp(fraction * (size + 1.0 / 3) - 2.0 / 3, 0.0, size - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - std::floor(place));
}

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Traces hold thousandths. This drops the digits that a float adds.
double to_thousandths(double value) { return std::round(value * 1000) / 1000; }

Estimate estimate_around(double value, const std::vector<double>& samples) {
  double low = value, high = value;
  for (const double sample : samples) {
    low = std::min(low, sample);
    high = std::max(high, sample);
  }
  return {to_thousandths(value), to_thousandths(low), to_thousandths(high), samples.size()};
}

}  // namespace

void Distribution::add(std::int64_t t, float value) {
  ++count_;
  max_ = std::max(max_, value);
  if (!histogram_.empty()) count_in_histogram(value);
  if (const std::uint32_t hash = hash_of(t, value); hash < hash_limit_) {
    sample_.push_back({t, value, hash});
    if (sample_.size() >= sample_size_) thin_sample();
  }
}

void Distribution::add(float value) {
  start_histogram();
  ++count_;
  max_ = std::max(max_, value);
  count_in_histogram(value);
}

void Distribution::merge(const Distribution& other) {
  if (other.histogram_.empty()) {
    for (const Value& value : other.sample_) add(value.t, value.value);
    return;
  }
  start_histogram();
  histogram_.resize(std::max(histogram_.size(), other.histogram_.size()));
  std::ranges::transform(other.histogram_, histogram_, histogram_.begin(), std::plus{});
  count_ += other.count_;
  max_ = std::max(max_, other.max_);
  hash_limit_ = std::min(hash_limit_, other.hash_limit_);
  sample_.insert(sample_.end(), other.sample_.begin(), other.sample_.end());
  thin_sample();
}

void Distribution::count_in_histogram(float value) {
  const std::uint32_t bucket = std::bit_cast<std::uint32_t>(value) >> ignored_bits;
  const std::size_t index = std::clamp(bucket, first_bucket, last_bucket) - first_bucket;
  if (index >= histogram_.size()) histogram_.resize(index + 1);
  ++histogram_[index];
}

void Distribution::start_histogram() {
  if (!histogram_.empty()) return;
  histogram_.resize(1);
  for (const Value& value : sample_) count_in_histogram(value.value);
}

[[gnu::noinline]] void Distribution::thin_sample() {
  start_histogram();
  const auto drop_high_hashes = [&] {
    std::erase_if(sample_, [&](const Value& value) { return value.hash >= hash_limit_; });
  };
  for (drop_high_hashes(); sample_.size() >= sample_size_; drop_high_hashes()) hash_limit_ /= 2;
}

double Distribution::percentile(double fraction) const {
  const auto rank = static_cast<std::uint64_t>(std::max(1.0, std::ceil(fraction * static_cast<double>(count_) - 1e-9)));
  if (rank >= count_) return to_thousandths(max_);
  if (histogram_.empty()) {
    std::vector<Value> all = sample_;
    std::ranges::nth_element(all, all.begin() + static_cast<std::ptrdiff_t>(rank) - 1, {}, &Value::value);
    return to_thousandths(all[rank - 1].value);
  }
  std::size_t index = 0;
  for (std::uint64_t seen = histogram_[0]; seen < rank;) seen += histogram_[++index];
  return to_thousandths(std::min<double>(middle_of_bucket(index), max_));
}

std::vector<std::vector<double>> Distribution::stretches(std::size_t least) const {
  if (sample_.empty()) return {};
  std::vector<Value> all = sample_;
  // Values of one millisecond go by hash: sorting them by size would pull the stretches apart.
  std::ranges::sort(all, {}, [](const Value& value) { return std::tuple(value.t, value.hash, value.value); });
  std::vector<std::vector<double>> parts(std::clamp<std::size_t>(all.size() / least, 1, max_stretches));
  for (std::size_t i = 0; i < all.size(); ++i) parts[i * parts.size() / all.size()].push_back(all[i].value);
  for (auto& part : parts) std::ranges::sort(part);
  return parts;
}

Estimate Distribution::estimate_percentile(double fraction) const {
  // A stretch says something about a percentile only if two of its values lie above it.
  const std::size_t least = fraction < 1 ? static_cast<std::size_t>(std::lround(2 / (1 - fraction))) : 1;
  std::vector<double> samples;
  for (const auto& stretch : stretches(least)) samples.push_back(centred_percentile(stretch, fraction));
  return estimate_around(percentile(fraction), samples);
}

Estimate Distribution::estimate_mean() const {
  std::vector<double> samples;
  for (const auto& stretch : stretches(20)) samples.push_back(mean_of(stretch));
  double sum = 0;
  for (const Value& value : sample_) sum += value.value;
  return estimate_around(sample_.empty() ? max_ : sum / static_cast<double>(sample_.size()), samples);
}

}  // namespace pagewarm::trace
