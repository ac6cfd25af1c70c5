#pragma once

#include "tools/cli/commands.h"

namespace pagewarm::cli {

/// `profile`, `top` and `tail`.
void add_profiling(Commands& commands);

}  // namespace pagewarm::cli
