#pragma once

#include <span>

#include "readahead/naming/label.h"

namespace pagewarm::naming {

/// Sets each label's `run`. Titles that continue one numbering share a run, as when a series is renamed. Titles that
/// use the same numbers, such as a spin-off's, keep their own. In a folder of different series every name is its own
/// run, which leaves them in alphabetical order.
void assign_runs(std::span<Label> labels);

}  // namespace pagewarm::naming
