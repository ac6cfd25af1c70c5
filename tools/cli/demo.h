#pragma once

#include "tools/cli/commands.h"

namespace pagewarm::cli {

void add_demo(Commands& commands);

}  // namespace pagewarm::cli
