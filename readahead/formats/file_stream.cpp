#include "readahead/formats/file_stream.h"

#include <algorithm>
#include <utility>

#include "readahead/formats/archive.h"

namespace pagewarm::formats {

Result<std::string> read_extent(storage::File& file, storage::Extent extent) {
  std::string bytes(extent.length, '\0');
  if (bytes.empty()) return bytes;
  file.request(extent);
  const Result<std::size_t> count = file.read(extent.offset, bytes);
  if (!count) return fail(count.error());
  if (*count < bytes.size()) return refuse_truncated();
  return bytes;
}

FileStream::FileStream(std::string prefix, storage::Extent extent, std::uint64_t first_block_bytes)
    : prefix_(std::move(prefix)),
      extent_(extent),
      block_bytes_(std::clamp(first_block_bytes, least_block_bytes, most_block_bytes)) {}

Result<std::string_view> FileStream::next(storage::File& file) {
  if (position_ < prefix_.size()) return std::string_view(prefix_).substr(std::exchange(position_, prefix_.size()));
  const std::uint64_t done = position_ - prefix_.size();
  Result<std::string> block = read_extent(file, {extent_.offset + done, std::min(block_bytes_, extent_.length - done)});
  if (!block) return fail(block.error());
  block_ = std::move(*block);
  position_ += block_.size();
  block_bytes_ = std::min(2 * block_bytes_, most_block_bytes);
  return std::string_view(block_);
}

void FileStream::seek(std::uint64_t position) {
  if (position != position_) block_bytes_ = least_block_bytes;
  position_ = std::min(position, size());
}

}  // namespace pagewarm::formats
