#pragma once

#include <string>
#include <vector>

#include "tools/report/verdict/judgement.h"

namespace pagewarm::report {

/// What to change, the likeliest cure first. Never empty.
[[nodiscard]] std::vector<std::string> advice_on(const Judgement& judgement);

}  // namespace pagewarm::report
