#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "readahead/formats/archive_reader.h"
#include "readahead/library/library.h"
#include "readahead/library/path_cache.h"

namespace pagewarm::library {

/// The archives, documents, video and audio files that are in use. Any thread; calls block.
class ChapterFiles {
 public:
  struct Found {
    std::shared_ptr<const formats::Archive> archive;
    std::shared_ptr<storage::File> opened;  ///< Null unless this call read the directory.
  };

  ChapterFiles(storage::Storage& storage, const Library::Options& options)
      : storage_(storage), options_(options), reader_(options.unpacked_bytes) {}

  /// Makes no call on the storage if it has read the archive with these `attributes` before. A sound archive
  /// without pages is `broken`, with the code ENODATA.
  Result<Found> archive_at(const storage::Path& path, const storage::Attributes& attributes);
  Result<Item> find(const storage::Path& path, const storage::Path& archive, const storage::Attributes& attributes);
  static Result<formats::Content> extract(const Item& item, storage::File& file);

  /// As `archive_at`, while the names of its `companions` stay the same too.
  Result<std::shared_ptr<const formats::Chapter>> sliced_at(const storage::Path& path,
                                                            const storage::Attributes& attributes,
                                                            const std::vector<std::string>& companions);

  void forget(const storage::Path& path) { archives_.forget(path); }
  void release_unused(Duration idle) { reader_.release_unused(idle); }

 private:
  struct Sliced {
    formats::Chapter chapter;
    std::vector<std::string> companions;
  };

  PathCache<formats::Archive>::Loaded load_archive(const storage::Path& path, storage::File& file);
  PathCache<Sliced>::Loaded load_sliced(const storage::Path& path, const storage::Attributes& attributes,
                                        const std::vector<std::string>& companions);

  storage::Storage& storage_;
  const Library::Options options_;
  formats::ArchiveReader reader_;
  PathCache<formats::Archive> archives_{8 << 20};
  PathCache<Sliced> sliced_{8 << 20};
  std::atomic_flag has_met_code_page_;
};

}  // namespace pagewarm::library
