#pragma once

#include <functional>
#include <optional>

#include "base/time.h"
#include "daemon/loop/handles.h"
#include "daemon/loop/worker_pool.h"
#include "trace/histogram.h"

namespace pagewarm::monitor {

/// How the process did over one interval.
struct Vitals {
  Duration lag_p50{}, lag_p99{}, lag_max{};
  double cpu_percent = 0;  ///< Of a core.
  std::optional<double> resident_mb, heap_mb, threads;
};

/// Reports vitals at every interval, for as long as it exists. Lag is how late a quick timer fires, so the loop wakes
/// 50 times a second meanwhile. Loop thread only.
class VitalsMeter {
 public:
  static constexpr Duration tick = 20ms;

  VitalsMeter(loop::Loop& loop, Duration interval, std::function<void(const Vitals&)> report);

 private:
  void ticked();
  void close_interval(TimePoint now);

  const Duration interval_;
  const std::function<void(const Vitals&)> report_;
  TimePoint began_ = Clock::now(), last_tick_ = began_;
  Duration cpu_at_start_;
  trace::Histogram lags_;
  loop::WorkerPool reader_;
  loop::Timer timer_;
};

}  // namespace pagewarm::monitor
