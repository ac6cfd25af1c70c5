#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "daemon/http/summary.h"
#include "daemon/monitor/buckets.h"
#include "trace/histogram.h"
#include "trace/phases.h"
#include "trace/tracer.h"

namespace pagewarm::monitor {

using PhaseTimes = std::array<std::optional<Duration>, trace::phase_names.size()>;

/// How long each phase took by itself. One that the request never came to is empty.
[[nodiscard]] PhaseTimes phase_times(const http::Summary& summary);

struct CacheCounts {
  std::uint64_t warm = 0, cold = 0, unknown = 0;
};

/// Hands each request's one measurement to the trace, the measure points and the metrics. Loop thread only.
class Requests {
 public:
  struct Totals {
    std::array<Buckets, trace::phase_names.size()> phases;
    Buckets pages;
    CacheCounts by_cache;
    std::array<std::uint64_t, 5> by_status_class{};  ///< 1xx to 5xx.
    std::uint64_t aborted = 0, bytes = 0;
  };

  explicit Requests(trace::Tracer& tracer) : tracer_(tracer) {}

  void observe(const http::Summary& summary);

  [[nodiscard]] const Totals& totals() const { return totals_; }
  /// The times of the pages since the last call.
  [[nodiscard]] trace::Histogram take_page_times();

 private:
  void count_page(const http::Summary& summary);
  void write_line(const http::Summary& summary);

  trace::Tracer& tracer_;
  Totals totals_;
  trace::Histogram page_times_;
};

}  // namespace pagewarm::monitor
