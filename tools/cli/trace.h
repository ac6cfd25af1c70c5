#pragma once

#include "tools/cli/commands.h"

namespace pagewarm::cli {

void add_trace(Commands& commands);

}  // namespace pagewarm::cli
