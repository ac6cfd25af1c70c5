#pragma once

#include <string>

#include "tools/compare/comparison.h"
#include "tools/terminal/style.h"

namespace pagewarm::compare {

/// The comparison for a terminal, within 100 columns: how much is established, warnings, then the rows.
[[nodiscard]] std::string diff_text(const Diff& diff, const terminal::Style& style);

}  // namespace pagewarm::compare
