#pragma once

#include <string>

#include "base/result.h"
#include "daemon/data/database.h"

namespace pagewarm::data {

/// Opens the saved pages, creating them or bringing them up to this version's schema. A file that is damaged, newer
/// or another program's is `broken`, and is not written to.
Result<Database> open_checked(const std::string& file);

}  // namespace pagewarm::data
