#pragma once

#include "tools/cli/commands.h"

namespace pagewarm::cli {

void add_user(Commands& commands);

}  // namespace pagewarm::cli
