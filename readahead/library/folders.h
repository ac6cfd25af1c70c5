#pragma once

#include <memory>
#include <string>
#include <vector>

#include "readahead/formats/chapter.h"
#include "readahead/library/path_cache.h"
#include "readahead/storage/storage.h"

namespace pagewarm::library {

/// A folder's entries, each group in reading order.
struct Folder {
  std::vector<storage::Entry> parts;                ///< Subfolders, archives and documents.
  std::shared_ptr<const formats::Chapter> chapter;  ///< Null unless the folder is one.
  std::vector<std::string> other_files;

  [[nodiscard]] bool empty() const { return parts.empty() && !chapter && other_files.empty(); }
};

/// The folders that are in use. Any thread; calls block.
class Folders {
 public:
  explicit Folders(storage::Storage& storage) : storage_(storage) {}

  /// Costs one lookup while the folder is unchanged. A file is `missing`.
  Result<std::shared_ptr<const Folder>> at(const storage::Path& path);
  /// For a caller that has just made that lookup.
  Result<std::shared_ptr<const Folder>> at(const storage::Path& path, const storage::Attributes& attributes);

 private:
  PathCache<Folder>::Loaded load(const storage::Path& path, const storage::Attributes& attributes);

  storage::Storage& storage_;
  PathCache<Folder> cache_{8 << 20};
};

}  // namespace pagewarm::library
