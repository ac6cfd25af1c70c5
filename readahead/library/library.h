#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "readahead/library/chapter.h"
#include "readahead/storage/storage.h"

namespace pagewarm::library {

struct Listing {
  enum class Type { folder, chapter, page, file };
  struct Entry {
    std::string name;
    Type type = Type::file;
    std::optional<std::uint64_t> size;  ///< Nothing for a folder.
  };

  std::vector<Entry> entries;  ///< In reading order.
  std::optional<storage::Path> next;
};

/// Something that can be sent: a plain file, or a page in an archive.
struct Item {
  storage::Path path;
  storage::Path file;              ///< `path` itself, or the archive that holds it.
  storage::Attributes attributes;  ///< Of `file`.
  std::uint64_t size = 0;          ///< Of the item, unpacked.
};

/// An item's bytes: a run of an open file, or else unpacked in memory.
struct Content {
  std::shared_ptr<storage::File> file;
  storage::Extent extent;
  std::shared_ptr<const std::string> unpacked;
};

/// The Content-Type for a file name.
[[nodiscard]] std::string_view media_type(std::string_view name);
[[nodiscard]] bool is_page_name(std::string_view name);
/// An archive, PDF or EPUB, going by its name.
[[nodiscard]] bool is_chapter_file_name(std::string_view name);

/// Series, chapters and pages, over a `Storage`. Every call may block, so make it on a worker; any thread, and no lock
/// is held while the storage is waited for. None needs a scan to have run.
class Library {
 public:
  explicit Library(storage::Storage& storage);
  ~Library();

  Result<Listing> list(const storage::Path& path);

  /// A request's lookup phase. A folder is `missing`.
  Result<Item> find(const storage::Path& path);
  /// A request's open phase.
  Result<Content> open(const Item& item);

  /// The chapter that `path` is, or is a page of. Artwork, other files and plain folders are `missing`.
  Result<std::shared_ptr<const Chapter>> chapter_at(const storage::Path& path);
  /// The chapter that follows in the same series, if any. It opens no archive.
  Result<std::optional<storage::Path>> chapter_after(const Chapter& chapter);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pagewarm::library
