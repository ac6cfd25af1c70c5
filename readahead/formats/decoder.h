#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "readahead/formats/file_stream.h"
#include "readahead/formats/page_memory.h"

struct archive;

namespace pagewarm::formats {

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
