#include "readahead/formats/sliced.h"

#include <algorithm>
#include <utility>

namespace pagewarm::formats {

Chapter document_chapter(storage::Path path, storage::Path series, const storage::Attributes& attributes) {
  constexpr std::uint64_t min_slice_bytes = 512 << 10, max_slices = 16'384, end_bytes = 256 << 10;
  const std::uint64_t size = attributes.size;
  Chapter chapter{std::move(path), std::move(series), Chapter::Kind::sliced, attributes};

  const std::uint64_t slice = min_slice_bytes * (1 + size / (min_slice_bytes * max_slices));
  for (std::uint64_t offset = 0; offset < size; offset += slice) {
    chapter.pages.push_back({.stored = {offset, std::min(slice, size - offset)}});
  }
  // Both formats keep their table of contents at the end.
  chapter.opening.push_back({chapter.path, {0, std::min(size, end_bytes)}});
  if (size > end_bytes) {
    const std::uint64_t tail = std::max(end_bytes, size - end_bytes);
    chapter.opening.push_back({chapter.path, {tail, size - tail}});
  }
  return chapter;
}

}  // namespace pagewarm::formats
