#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"
#include "readahead/storage/storage.h"

struct archive;

namespace pagewarm::formats {

/// All of an extent. A file that ends before it does is `broken`.
Result<std::string> read_extent(storage::File& file, storage::Extent extent);

/// Some bytes in memory and then a run of a file, in blocks. Those grow while it is read straight through, so that
/// hopping from header to header fetches little and unpacking takes few round trips.
class FileStream {
 public:
  static constexpr std::uint64_t min_block_bytes = 16 << 10, max_block_bytes = 1 << 20;

  FileStream(std::string prefix, storage::Extent extent, std::uint64_t first_block_bytes = min_block_bytes);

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

using Unpacked = std::shared_ptr<const std::string>;

/// The memory for unpacked pages. A page counts against it for as long as anyone holds it. Any thread; copies share
/// one bound, and pages may outlive them.
class PageMemory {
 public:
  /// Fills some of the buffer, and gives 0 only at the end of the page.
  using Produce = std::function<Result<std::size_t>(std::span<char>)>;

  explicit PageMemory(std::uint64_t limit_bytes) : limit_bytes_(limit_bytes) {}

  /// `size` is what the archive claims. Memory is touched only as it is filled, and a page of any other size is
  /// `broken` as soon as that shows. So is one that could never fit.
  Result<Unpacked> unpack(std::uint64_t size, const Produce& produce) const;

  [[nodiscard]] std::uint64_t limit_bytes() const { return limit_bytes_; }

 private:
  std::uint64_t limit_bytes_;
  std::shared_ptr<std::atomic<std::uint64_t>> used_bytes_ = std::make_shared<std::atomic<std::uint64_t>>(0);
};

/// `page`, or a refusal if that is not its CRC-32.
Result<Unpacked> checked(Result<Unpacked> page, std::uint32_t checksum);

/// libarchive, going forwards through a stream. Each call is given the file, so that none is held open in between.
/// One thread at a time. After an error it is of no more use.
class Decoder {
 public:
  enum class Format { zip, rar4, rar5, seven_zip, tar, gzipped_tar };
  struct Header {
    std::string name;  ///< Empty for a folder, a link and the like.
    std::uint64_t size = 0;
    /// Where in the stream the header and the data start. They mean nothing in 7z, or under gzip.
    std::uint64_t offset = 0, data_offset = 0;
    bool sparse = false;
  };

  Decoder(Format format, FileStream stream);
  Decoder(const Decoder&) = delete;
  ~Decoder();

  /// Moves to the next entry. Nothing after the last.
  Result<std::optional<Header>> next(storage::File& file);
  /// Moves to the next entry, which has to be there.
  Result<> advance(storage::File& file);
  /// The entry that it is at.
  Result<Unpacked> unpack(storage::File& file, const PageMemory& memory, std::uint64_t size);

  /// How many entries it has moved to.
  [[nodiscard]] std::size_t entries_seen() const { return entries_seen_; }

 private:
  struct Callbacks;

  [[nodiscard]] int open();
  [[nodiscard]] tl::unexpected<Error> failure() const;

  const Format format_;
  FileStream stream_;
  ::archive* archive_ = nullptr;
  storage::File* file_ = nullptr;
  std::optional<Error> storage_error_;
  std::size_t entries_seen_ = 0;
};

}  // namespace pagewarm::formats
