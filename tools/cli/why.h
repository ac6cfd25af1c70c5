#pragma once

#include "tools/cli/commands.h"

namespace pagewarm::cli {

void add_why(Commands& commands);

}  // namespace pagewarm::cli
