#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "base/result.h"
#include "tools/report/analysis/figures.h"
#include "tools/report/analysis/findings.h"
#include "tools/report/analysis/inputs.h"
#include "tools/report/analysis/load.h"
#include "tools/report/analysis/timeline.h"
#include "trace/reader/line_parser.h"

namespace pagewarm::report {

struct Options {
  std::int64_t since = 0, until = std::numeric_limits<std::int64_t>::max();  ///< `until` itself is left out.
  float slow_ms = 300;
  bool timelines = false;
  std::size_t sort_memory_bytes = 40 << 20;
  std::vector<std::string> temporary_folders;
  /// Told how much is done, from 0 to 1, by one thread at a time.
  std::function<void(double)> progress = [](double) {};
};

struct Origin {
  std::string machine, source;
  Findings findings;
  Timeline timeline;  ///< Empty unless the options ask for timelines.
};

struct SlowLoad {
  Load load;
  std::string path;
};

struct Analysis {
  float slow_ms = 0;
  trace::LineCounts lines;
  Figures figures;
  std::vector<Origin> origins;    ///< By machine, then source.
  std::vector<SlowLoad> slowest;  ///< The slowest first.
  std::vector<std::string> warnings;
};

/// Reads every line once, on a few threads, then goes through what it kept in time order. Memory does not grow with
/// the trace, and the result does not depend on the order of lines.
Result<Analysis> analyse(const Inputs& inputs, const Options& options);

}  // namespace pagewarm::report
