#pragma once

#include <functional>

#include "base/result.h"
#include "tools/report/analysis/analysis.h"
#include "tools/report/analysis/sorter.h"

namespace pagewarm::report {

/// The first pass. Fills in the lines, figures and warnings, names the origins in the order of their ids, and hands
/// the moments to `sorter`. Fails if a file cannot be read, or if there are lines and none is a trace's.
Result<Analysis> read_lines(const Inputs& inputs, const Options& options, Sorter& sorter,
                            const std::function<void(double)>& progress);

}  // namespace pagewarm::report
