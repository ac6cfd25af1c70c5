#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/result.h"
#include "base/time.h"
#include "daemon/loop/worker_pool.h"
#include "trace/distribution.h"

namespace pagewarm::profiler {

/// Each figure fails on its own.
struct ProcessFigures {
  Result<std::uint64_t> resident_bytes, heap_bytes, threads;
};

/// Reads /proc, and takes the allocator's locks: call it on a worker.
[[nodiscard]] ProcessFigures read_process(const std::string& status_file = "/proc/self/status");

/// Used by all threads so far. Never blocks.
[[nodiscard]] Duration cpu_time();

/// How the process did over one interval.
struct ProcessStats {
  double lag_p50_ms = 0, lag_p99_ms = 0, lag_max_ms = 0;
  double cpu_percent = 0;  ///< Of a core.
  std::optional<double> resident_mb, heap_mb, threads;
};

/// Reports stats at every interval, for as long as it exists. Lag is how late a quick timer fires, so the loop wakes
/// 50 times a second meanwhile. Loop thread only.
class ProcessMeter {
 public:
  static constexpr Duration tick = 20ms;

  ProcessMeter(loop::Loop& loop, Duration interval, std::function<void(const ProcessStats&)> report);

 private:
  void ticked();
  void close_interval(TimePoint now);

  const Duration interval_;
  const std::function<void(const ProcessStats&)> report_;
  TimePoint began_ = Clock::now(), last_tick_ = began_;
  Duration cpu_at_start_;
  trace::Distribution lags_ms_;
  loop::WorkerPool reader_;
  loop::Timer timer_;
};

}  // namespace pagewarm::profiler
