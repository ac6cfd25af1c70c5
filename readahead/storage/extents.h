#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "readahead/storage/storage.h"

// Sets of bytes in one file.
namespace pagewarm::storage {

/// The same bytes, in order and in as few extents as possible.
[[nodiscard]] std::vector<Extent> merged(std::vector<Extent> extents);
/// The parts of `extent` that are not in `others`, which are merged.
[[nodiscard]] std::vector<Extent> outside(Extent extent, std::span<const Extent> others);

}  // namespace pagewarm::storage
