#pragma once

#include "tools/cli/commands.h"

namespace pagewarm::cli {

void add_warm(Commands& commands);

}  // namespace pagewarm::cli
