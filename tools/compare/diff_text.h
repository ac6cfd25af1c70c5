#pragma once

#include <string>

#include "tools/compare/comparison.h"

namespace pagewarm::compare {

/// The comparison for a terminal, within 100 columns: what is established, then warnings, then every row.
[[nodiscard]] std::string diff_text(const Diff& diff, bool colour);

}  // namespace pagewarm::compare
