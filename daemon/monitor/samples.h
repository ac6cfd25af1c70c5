#pragma once

#include <vector>

#include "daemon/api/profiler.h"
#include "trace/recorder.h"

// What the recorder holds, in the API's shapes. Any thread.
namespace pagewarm::monitor {

[[nodiscard]] api::Samples samples_in(const trace::Recorder::Page& page);

/// The 20 with the highest p95. Points that only count follow those that time.
[[nodiscard]] api::Hotspots hotspots_among(const std::vector<trace::PointTotals>& totals);

}  // namespace pagewarm::monitor
