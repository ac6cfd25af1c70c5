#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "readahead/formats/chapter.h"
#include "readahead/library/path_cache.h"
#include "readahead/naming/chapter_order.h"
#include "readahead/naming/file_names.h"
#include "readahead/storage/storage.h"

namespace pagewarm::library {

/// As much of a folder's listing as tells what kind of folder it is.
struct FolderSummary {
  std::uint32_t pages = 0;          ///< Images; none if all are named as artwork.
  std::uint32_t chapter_files = 0;  ///< None if they are only recordings among a greater number of pages.
  std::string first_chapter_file;   ///< By its bytes.
  std::vector<std::string> folders;
  naming::Medium medium = naming::Medium::print;  ///< What it is for: a clip among comics or photos leaves it `print`.
};

[[nodiscard]] FolderSummary summarise(const std::vector<storage::Entry>& entries);

/// Whether a folder's images are its pages, with so many pages and chapter files in its subfolders. Otherwise they are
/// the artwork of what is below. They also are if any of those lies in a numbered subfolder.
[[nodiscard]] constexpr bool outweighs(std::uint64_t pages, std::uint64_t files_below) {
  return pages > (files_below > 0 ? 1 : 0) && pages >= files_below;
}

/// Only a folder with both images and subfolders costs any call, and then usually one.
Result<bool> is_chapter_folder(storage::Storage& storage, const storage::Path& folder, const FolderSummary& summary);

/// Whether an error says that a folder is gone or closed to this user, so that the rest can go on without it.
[[nodiscard]] bool is_out_of_reach(const Error& error);

/// A folder's entries, each group in reading order.
struct Folder {
  /// Subfolders and the chapter files of its `medium`, then those of the other media.
  std::vector<storage::Entry> parts;
  std::vector<naming::Link> links;                  ///< One for each of those. None leads to another medium's file.
  std::shared_ptr<const formats::Chapter> chapter;  ///< Null unless the folder is one.
  std::vector<std::string> other_files;
  naming::Medium medium = naming::Medium::print;
  std::uint64_t fingerprint = 0;  ///< Of the listing, in whatever order it came.

  [[nodiscard]] bool empty() const { return parts.empty() && !chapter && other_files.empty(); }
};

/// The folders that are in use. One is put in order once for each change to its names. Any thread; calls block.
class Folders {
 public:
  explicit Folders(storage::Storage& storage) : storage_(storage) {}

  /// Costs one lookup while the folder is unchanged. A file is `missing`.
  Result<std::shared_ptr<const Folder>> at(const storage::Path& path);
  /// For a caller that has just made that lookup.
  Result<std::shared_ptr<const Folder>> at(const storage::Path& path, const storage::Attributes& attributes);

 private:
  PathCache<Folder>::Loaded load(const storage::Path& path, const storage::Attributes& attributes,
                                 std::shared_ptr<const Folder> before);

  storage::Storage& storage_;
  PathCache<Folder> cache_{16 << 20};
};

}  // namespace pagewarm::library
