#pragma once

#include "tools/cli/commands.h"

namespace pagewarm::cli {

void add_doctor(Commands& commands);

}  // namespace pagewarm::cli
