#include "readahead/storage/extents.h"

#include <algorithm>

namespace pagewarm::storage {

std::vector<Extent> merged(std::vector<Extent> extents) {
  std::ranges::sort(extents, {}, &Extent::offset);
  std::vector<Extent> joined;
  for (const Extent& extent : extents) {
    if (!joined.empty() && joined.back().end() >= extent.offset) {
      joined.back().length = std::max(joined.back().end(), extent.end()) - joined.back().offset;
    } else if (extent.length > 0) {
      joined.push_back(extent);
    }
  }
  return joined;
}

std::vector<Extent> outside(Extent extent, std::span<const Extent> others) {
  std::vector<Extent> rest;
  std::uint64_t at = extent.offset;
  for (auto other = std::ranges::upper_bound(others, at, {}, &Extent::end);
       other != others.end() && other->offset < extent.end(); ++other) {
    if (other->offset > at) rest.push_back({at, other->offset - at});
    at = other->end();
  }
  if (at < extent.end()) rest.push_back({at, extent.end() - at});
  return rest;
}

}  // namespace pagewarm::storage
