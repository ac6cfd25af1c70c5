#pragma once

#include <string>
#include <vector>

#include "base/descriptor.h"
#include "base/result.h"

namespace pagewarm::daemon {

/// Makes DATA if need be, checks that it can be written and lies outside the library, and takes it for this daemon
/// until the result is closed. Blocks.
Result<Descriptor> lock_data(const std::string& data, const std::vector<std::string>& library);

}  // namespace pagewarm::daemon
