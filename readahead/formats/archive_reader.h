#pragma once

#include <cstdint>
#include <string_view>

#include "base/time.h"
#include "readahead/formats/archive.h"
#include "readahead/formats/solid_reader.h"
#include "readahead/formats/unpack.h"

namespace pagewarm::formats {

/// Opens ZIP, RAR, 7z and tar archives, and owns the memory that unpacking them takes. Any thread.
class ArchiveReader {
 public:
  /// `unpacked_bytes` bounds the unpacked pages of all archives together.
  explicit ArchiveReader(std::uint64_t unpacked_bytes) : memory_(unpacked_bytes), solid_reader_(memory_) {}

  /// Blocks. The result must not outlive this.
  Result<Directory> read_directory(std::string_view name, storage::File& file);

  /// Frees what is kept of solid archives that nobody has read for `idle`. Never blocks.
  void release_unused(Duration idle) { solid_reader_.release_unused(idle); }

 private:
  const PageMemory memory_;
  SolidReader solid_reader_;
};

}  // namespace pagewarm::formats
