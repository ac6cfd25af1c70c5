#pragma once

#include "base/result.h"
#include "tools/bench/settings.h"

namespace pagewarm::bench {

/// All of perf-bench: the report goes to stdout, and progress and warnings to stderr.
Result<> run_bench(const Settings& settings);

}  // namespace pagewarm::bench
