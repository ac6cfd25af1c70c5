#pragma once

#include <string>

#include "tools/report/analysis/timeline.h"

namespace pagewarm::report {

/// An inline SVG element. Its shapes have the classes fast, slow, probe, lag, scan, grid and limit, for a page to
/// colour.
[[nodiscard]] std::string timeline_svg(const Timeline& timeline, float slow_ms);

}  // namespace pagewarm::report
