#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "readahead/storage/storage.h"

namespace pagewarm::formats {

/// All of an extent. A file that ends before it does is `broken`.
Result<std::string> read_extent(storage::File& file, storage::Extent extent);

/// Some bytes in memory and then a run of a file, in blocks. Those grow while it is read straight through, so that
/// hopping from header to header fetches little and unpacking takes few round trips.
class FileStream {
 public:
  static constexpr std::uint64_t least_block_bytes = 16 << 10, most_block_bytes = 1 << 20;

  FileStream(std::string prefix, storage::Extent extent, std::uint64_t first_block_bytes = least_block_bytes);

  /// Empty at the end. It lasts until the next call.
  Result<std::string_view> next(storage::File& file);
  /// Stops at the end.
  void seek(std::uint64_t position);

  [[nodiscard]] std::uint64_t position() const { return position_; }
  [[nodiscard]] std::uint64_t size() const { return prefix_.size() + extent_.length; }

 private:
  std::string prefix_, block_;
  storage::Extent extent_;
  std::uint64_t position_ = 0, block_bytes_;
};

}  // namespace pagewarm::formats
