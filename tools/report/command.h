#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.h"

namespace pagewarm::report {

/// perf-report's command line, as typed.
struct Command {
  std::vector<std::string> paths;
  std::optional<std::string> since, until, html, baseline;
  std::optional<double> slow_ms;
  bool json = false;
  std::vector<std::string> diff;  ///< Two saved reports to compare, in place of reading a trace.
};

/// Results go to stdout; warnings and progress go to stderr.
Result<> run(const Command& command);

}  // namespace pagewarm::report
