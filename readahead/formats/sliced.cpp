#include "readahead/formats/sliced.h"

#include <algorithm>

#include "readahead/storage/extents.h"

namespace pagewarm::formats {

std::vector<Page> slices_of(naming::Medium medium, std::uint64_t file_size) {
  constexpr std::uint64_t block = 4096;
  const std::uint64_t blocks_each = (file_size + block * max_slices - 1) / (block * max_slices);
  const std::uint64_t slice =
      std::max<std::uint64_t>(medium == naming::Medium::audio ? 32 << 10 : 512 << 10, blocks_each * block);
  std::vector<Page> slices;
  slices.reserve(file_size / slice + 1);
  for (std::uint64_t offset = 0; offset < file_size; offset += slice) {
    slices.push_back({.stored = {offset, std::min(slice, file_size - offset)}});
  }
  return slices;
}

std::vector<storage::Extent> document_opening(std::uint64_t file_size) {
  const std::uint64_t length = std::min<std::uint64_t>(file_size, 256 << 10);
  return storage::merged({{0, length}, {file_size - length, length}});
}

}  // namespace pagewarm::formats
