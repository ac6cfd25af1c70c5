#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "base/time.h"

namespace pagewarm::monitor {

/// A token bucket for each sender, and one for all of them together. Reads no clock.
class RateLimit {
 public:
  struct Rate {
    double per_second, burst;
  };
  static constexpr std::size_t max_senders = 256;

  RateLimit(Rate each, Rate all) : each_(each), all_(all) {}

  [[nodiscard]] double per_second() const { return each_.per_second; }
  [[nodiscard]] std::size_t allowance(const std::string& sender, TimePoint now) const;
  void spend(const std::string& sender, std::size_t tokens, TimePoint now);

 private:
  /// A bucket is just the moment when it will be full again.
  [[nodiscard]] static double tokens_in(TimePoint full_at, Rate rate, TimePoint now);
  static void drain(TimePoint& full_at, Rate rate, std::size_t tokens, TimePoint now);

  const Rate each_, all_;
  std::map<std::string, TimePoint> senders_;
  TimePoint everyone_;
};

}  // namespace pagewarm::monitor
