#pragma once

#include "tools/cli/commands.h"

namespace pagewarm::cli {

void add_status(Commands& commands);

}  // namespace pagewarm::cli
