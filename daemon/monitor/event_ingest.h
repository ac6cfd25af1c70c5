#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "base/time.h"
#include "daemon/http/summary.h"
#include "trace/submission.h"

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

/// The routes by which browsers and other services add to the trace. Loop thread only.
class EventIngest {
 public:
  explicit EventIngest(trace::Tracer& tracer) : tracer_(tracer) {}

  /// POST takes `client` events. GET says whether they are wanted.
  void answer_browser(const http::ExchangePtr& exchange, http::PathMask mask);
  void answer_service(const http::ExchangePtr& exchange);

  /// Events that were unusable or came too fast.
  [[nodiscard]] std::uint64_t refused() const { return refused_; }

 private:
  void take(const http::ExchangePtr& exchange, trace::Sender sender, RateLimit& limit);

  trace::Tracer& tracer_;
  RateLimit browsers_{{.per_second = 100, .burst = 1000}, {.per_second = 500, .burst = 5000}};
  RateLimit services_{{.per_second = 1000, .burst = 5000}, {.per_second = 2000, .burst = 10'000}};
  std::uint64_t refused_ = 0;
};

}  // namespace pagewarm::monitor
