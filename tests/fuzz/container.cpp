// A video or audio file's bytes: what is read to find its index, and what is warmed to open it.

#include <algorithm>

#include "readahead/formats/containers.h"
#include "readahead/formats/sliced.h"
#include "tests/fuzz/targets.h"

namespace pagewarm::fuzz {
namespace {

/// Of a file of `size` that starts with `bytes`, and has them again at every multiple of their length.
formats::Container checked_container(std::string_view bytes, std::uint64_t size) {
  const auto in_file = [&](storage::Extent extent) {
    return extent.offset <= size && extent.length <= size - extent.offset;
  };
  std::size_t reads = 0;
  const formats::ReadExtent read = [&](storage::Extent extent) -> Result<std::string> {
    require(in_file(extent), "only bytes of the file are asked for");
    require(++reads <= formats::max_container_reads && extent.length <= formats::container_read_bytes,
            "reads are few and small");
    std::string part;
    while (part.size() < extent.length) {
      part += bytes.substr((extent.offset + part.size()) % bytes.size(), extent.length - part.size());
    }
    return part;
  };
  const auto opening = formats::opening_of(naming::Medium::video, size, read);
  require(opening && std::ranges::all_of(*opening, in_file), "any bytes have an opening, within the file");
  require(opening->front().offset == 0 && opening->back().end() == size, "it has the head and the tail");
  std::uint64_t end = 0, total = 0;
  for (const storage::Extent& extent : *opening) {
    require(extent.length > 0 && (end == 0 || extent.offset > end), "its ranges are in order, and apart");
    end = extent.end();
    total += extent.length;
  }
  require(total <= formats::max_opening_bytes, "it is bounded");

  reads = 0;
  formats::Container found = formats::read_container(size, read).value();
  require(std::ranges::all_of(found.metadata, in_file) && found.streams_offset <= size, "all lies within the file");
  return found;
}

}  // namespace

bool container(std::string_view bytes) {
  constexpr std::uint64_t film_bytes = 60'000'000'000;
  if (bytes.empty()) return false;
  checked_container(bytes, film_bytes);
  const formats::Container found = checked_container(bytes, bytes.size());
  return std::ranges::any_of(found.metadata, [](storage::Extent extent) { return extent.length > 0; });
}

}  // namespace pagewarm::fuzz
