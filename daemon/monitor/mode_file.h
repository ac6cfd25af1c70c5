#pragma once

#include <string>

#include "base/result.h"
#include "daemon/api/profiler.h"

// DATA/profiler-mode keeps the mode across restarts. Its first line is the mode's name; further lines are for later
// versions, and are ignored. Both calls may block.
namespace pagewarm::monitor {

/// The default where there is no such file, and with a warning where it makes no sense.
[[nodiscard]] api::Mode read_mode_file(const std::string& data);

/// Replaces the file in one step.
Result<> write_mode_file(const std::string& data, api::Mode mode);

}  // namespace pagewarm::monitor
