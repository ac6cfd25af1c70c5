#pragma once

#include <span>

#include "readahead/naming/label.h"

namespace pagewarm::naming {

/// Sets each label's `sequence`, and its levels' `place` in that. Titles that continue one numbering share a sequence,
/// as when a series is renamed. Titles that use the same numbers, such as a spin-off's, keep their own. False for a
/// folder of different series, where no titles are joined.
[[nodiscard]] bool assign_sequences(std::span<Label> labels);

}  // namespace pagewarm::naming
