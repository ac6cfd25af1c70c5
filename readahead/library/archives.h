#pragma once

#include <cstdint>
#include <memory>

#include "readahead/library/archive.h"
#include "readahead/library/page_memory.h"
#include "readahead/library/path_cache.h"
#include "readahead/library/solid_reader.h"

namespace pagewarm::library {

/// The archives that are in use, whatever their format. Any thread; calls block.
class Archives {
 public:
  struct Found {
    std::shared_ptr<const Archive> archive;
    std::shared_ptr<storage::File> opened;  ///< Null unless this call read the directory.
  };

  Archives(storage::Storage& storage, std::uint64_t unpacked_bytes)
      : storage_(storage), memory_(unpacked_bytes), solid_reader_(memory_) {}

  /// Makes no call on the storage if it has read the archive with these `attributes` before.
  Result<Found> at(const storage::Path& path, const storage::Attributes& attributes);
  Result<Item> find(const storage::Path& path, const storage::Path& archive, const storage::Attributes& attributes);
  static Result<Content> extract(const Item& item, storage::File& file);

  void forget(const storage::Path& path) { cache_.forget(path); }

  void release_unused(Duration idle) { solid_reader_.release_unused(idle); }

 private:
  PathCache<Archive>::Loaded load(const storage::Path& path, storage::File& file);
  Result<Directory> read_directory(const storage::Path& path, storage::File& file);

  storage::Storage& storage_;
  const PageMemory memory_;
  SolidReader solid_reader_;
  PathCache<Archive> cache_{8 << 20};
};

}  // namespace pagewarm::library
