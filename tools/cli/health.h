#pragma once

#include "tools/cli/commands.h"

namespace pagewarm::cli {

void add_health(Commands& commands);

}  // namespace pagewarm::cli
