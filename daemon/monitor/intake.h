#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include "daemon/http/summary.h"
#include "daemon/monitor/rate_limit.h"
#include "trace/submission.h"

namespace pagewarm::monitor {

/// The routes by which browsers and other services add to the trace. Loop thread only.
class Intake {
 public:
  Intake(trace::Tracer& tracer, std::function<void(const trace::Frames&)> saw_frames)
      : tracer_(tracer), saw_frames_(std::move(saw_frames)) {}

  /// POST takes `client` events. GET says whether they are wanted.
  void answer_browser(const http::ExchangePtr& exchange, http::PathMask mask);
  void answer_service(const http::ExchangePtr& exchange);

  /// Events that were unusable or came too fast.
  [[nodiscard]] std::uint64_t refused() const { return refused_; }

 private:
  void take(const http::ExchangePtr& exchange, trace::Sender sender, RateLimit& limit);

  trace::Tracer& tracer_;
  const std::function<void(const trace::Frames&)> saw_frames_;
  RateLimit browsers_{{.per_second = 100, .burst = 1000}, {.per_second = 500, .burst = 5000}};
  RateLimit services_{{.per_second = 1000, .burst = 5000}, {.per_second = 2000, .burst = 10'000}};
  std::uint64_t refused_ = 0;
};

}  // namespace pagewarm::monitor
