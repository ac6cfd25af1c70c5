#pragma once

#include <string>

#include "tools/report/analysis/timeline.h"

namespace pagewarm::report {

/// An inline SVG element. Long pauses are cut out, since people read for minutes and then stay away for hours.
/// Its shapes have the classes fast, slow, probe, lag, scan, pause, grid and limit, for a page to colour.
[[nodiscard]] std::string timeline_svg(Timeline timeline, float slow_ms);

}  // namespace pagewarm::report
