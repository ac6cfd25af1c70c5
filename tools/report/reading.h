#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "base/result.h"
#include "tools/report/inputs.h"
#include "trace/verdict/analysis.h"

namespace pagewarm::report {

struct Options {
  std::int64_t since = 0, until = std::numeric_limits<std::int64_t>::max();  ///< `until` itself is left out.
  float slow_ms = trace::default_slow_ms;
  bool timelines = false;
  std::size_t sort_memory_bytes = 40 << 20;
  std::vector<std::string> temporary_folders;
  /// Told how much is done, from 0 to 1, by one thread at a time.
  std::function<void(double)> progress = [](double) {};
};

/// Reads every line once, on a few threads, then goes through what it kept in time order. Memory does not grow with
/// the trace, and the result does not depend on the order of lines. Fails if a file cannot be read, or if
/// there are lines and none is a trace's.
Result<verdict::Analysis> analyse(const Inputs& inputs, const Options& options);

}  // namespace pagewarm::report
