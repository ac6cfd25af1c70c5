#pragma once

#include "base/result.h"
#include "tests/race/settings.h"

namespace pagewarm::race {

/// Checks that the machine has what the parts need, then runs them one after another. Each one's table goes to stdout
/// as it ends, and progress to stderr.
Result<> run_race(const Settings& settings);

}  // namespace pagewarm::race
