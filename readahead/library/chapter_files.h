#pragma once

#include <cstdint>
#include <memory>

#include "readahead/formats/archive_reader.h"
#include "readahead/library/library.h"
#include "readahead/library/path_cache.h"

namespace pagewarm::library {

/// The archives that are in use, whatever their format. Any thread; calls block.
class ChapterFiles {
 public:
  struct Found {
    std::shared_ptr<const formats::Archive> archive;
    std::shared_ptr<storage::File> opened;  ///< Null unless this call read the directory.
  };

  ChapterFiles(storage::Storage& storage, std::uint64_t unpacked_bytes) : storage_(storage), reader_(unpacked_bytes) {}

  /// Makes no call on the storage if it has read the archive with these `attributes` before.
  Result<Found> at(const storage::Path& path, const storage::Attributes& attributes);
  Result<Item> find(const storage::Path& path, const storage::Path& archive, const storage::Attributes& attributes);
  static Result<formats::Content> extract(const Item& item, storage::File& file);

  void forget(const storage::Path& path) { cache_.forget(path); }

  void release_unused(Duration idle) { reader_.release_unused(idle); }

 private:
  PathCache<formats::Archive>::Loaded load(const storage::Path& path, storage::File& file);

  storage::Storage& storage_;
  formats::ArchiveReader reader_;
  PathCache<formats::Archive> cache_{8 << 20};
};

}  // namespace pagewarm::library
