#pragma once

#include "tools/cli/commands.h"

namespace pagewarm::cli {

void add_deck(Commands& commands);

}  // namespace pagewarm::cli
