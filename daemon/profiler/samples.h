#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "daemon/api/profiler.h"
#include "daemon/api/status.h"
#include "daemon/profiler/process_stats.h"
#include "trace/line.h"
#include "trace/recorder.h"

namespace pagewarm::profiler {

/// The sink that makes measure points of events, so that what has an event is measured only there.
void fire_points(const trace::Line& line);

/// Records a process sample at every interval, for as long as it exists. Loop thread only.
class ProcessSampler {
 public:
  ProcessSampler(loop::Loop& loop, Duration interval, trace::Recorder& recorder, std::function<api::Status()> status);

  /// The next sample holds the page times, and the roughest scrolling, of the events since the last.
  void take(const trace::Line& line);

 private:
  void record(const ProcessStats& stats);

  trace::Recorder& recorder_;
  const std::function<api::Status()> status_;
  api::Status before_;
  trace::Distribution page_ms_;
  std::optional<trace::Frames> frames_;
  ProcessMeter meter_;
};

// What the recorder holds, in the API's shapes. Any thread.

[[nodiscard]] api::Samples samples_in(const trace::Recorder::Page& page);

/// The 20 with the highest p95. Points that only count follow those that time.
[[nodiscard]] api::Hotspots hotspots_among(const std::vector<trace::PointTotals>& totals);

}  // namespace pagewarm::profiler
