#pragma once

#include <cstddef>
#include <span>

#include "readahead/naming/label.h"

namespace pagewarm::naming {

/// The first of `ordered` after `current` that its reader has not just read in another form; else `ordered.size()`.
[[nodiscard]] std::size_t following(std::span<const Label> ordered, std::size_t current);

}  // namespace pagewarm::naming
