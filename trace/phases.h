#pragma once

#include <array>

#include "trace/measure.h"

namespace pagewarm::trace {

/// A page load's phases, as measure points and metrics name them. Their samples come just before the load's own.
inline constexpr std::array<Name, 7> phase_names{"access",   "stat",    "open",    "firstRead",
                                                 "readRest", "netWait", "upstream"};

}  // namespace pagewarm::trace
