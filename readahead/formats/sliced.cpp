#include "readahead/formats/sliced.h"

#include <algorithm>

#include "readahead/formats/containers.h"

namespace pagewarm::formats {
namespace {

using naming::Medium;
using storage::Extent;

struct Sizes {
  std::uint64_t min_slice, head, tail;
};

Sizes sizes_for(Medium medium) {
  // To learn what its streams are, ffmpeg reads up to 5,000,000 bytes of them. In a file without an index it takes the
  // duration from the last 250,000 bytes, or from twice or four times that.
  if (medium == Medium::video) return {512 << 10, 6 << 20, 1 << 20};
  if (medium == Medium::audio) return {32 << 10, 1 << 20, 256 << 10};
  // PDF and EPUB keep their table of contents at the end.
  return {512 << 10, 256 << 10, 256 << 10};
}

std::vector<Extent> merged(std::vector<Extent> extents) {
  std::ranges::sort(extents, {}, &Extent::offset);
  std::vector<Extent> joined;
  for (const Extent& extent : extents) {
    if (joined.empty() || joined.back().end() < extent.offset) {
      joined.push_back(extent);
    } else {
      joined.back().length = std::max(joined.back().end(), extent.end()) - joined.back().offset;
    }
  }
  return joined;
}

}  // namespace

std::vector<Page> slices_of(Medium medium, std::uint64_t file_size) {
  constexpr std::uint64_t block = 4096;
  const std::uint64_t blocks_each = (file_size + block * max_slices - 1) / (block * max_slices);
  const std::uint64_t slice = std::max(sizes_for(medium).min_slice, blocks_each * block);
  std::vector<Page> slices;
  slices.reserve(file_size / slice + 1);
  for (std::uint64_t offset = 0; offset < file_size; offset += slice) {
    slices.push_back({.stored = {offset, std::min(slice, file_size - offset)}});
  }
  return slices;
}

Result<std::vector<Extent>> opening_of(Medium medium, std::uint64_t file_size, const ReadExtent& read) {
  // Players read through a buffer, and so go a little past what they need.
  constexpr std::uint64_t overshoot = 128 << 10;
  const Result<Container> container = medium == Medium::print ? Container{} : read_container(file_size, read);
  if (!container) return fail(container.error());

  std::vector<Extent> extents;
  std::uint64_t room = max_opening_bytes;
  const auto add = [&](std::uint64_t offset, std::uint64_t length) {
    length = std::min({length, file_size - offset, room});
    room -= length;
    if (length > 0) extents.push_back({offset, length});
  };
  const Sizes sizes = sizes_for(medium);
  add(0, sizes.head);
  add(file_size - std::min(file_size, sizes.tail), sizes.tail);
  add(container->streams_offset, sizes.head);
  for (const Extent& extent : container->metadata) add(extent.offset, extent.length + overshoot);
  return merged(std::move(extents));
}

}  // namespace pagewarm::formats
