#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/time.h"
#include "readahead/formats/archive.h"
#include "readahead/formats/chapter.h"
#include "readahead/library/heir.h"
#include "readahead/naming/file_names.h"
#include "readahead/storage/storage.h"

namespace pagewarm::library {

class Index;

struct Listing {
  enum class Type { folder, chapter, page, file };
  struct Entry {
    std::string name;
    Type type = Type::file;
    /// Nothing for a folder, and for a file that `Library::Options::listing_patience` left no time for.
    std::optional<std::uint64_t> size;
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
  storage::Extent stored;          ///< What sending it reads of `file`.

  std::shared_ptr<const formats::Archive> archive;  ///< Null for a plain file.
  /// The archive, if the lookup had to open it: on most storage the first read after an open costs a seek.
  std::shared_ptr<storage::File> opened;
};

[[nodiscard]] Error checksum_error(const storage::Path& page);
/// Its code is EAGAIN.
[[nodiscard]] Error changed_error(const storage::Path& file);

/// Where someone begins in what they have named.
struct Start {
  storage::Path path;  ///< What the name stands for: a folder, a chapter or a page.
  std::shared_ptr<const formats::Chapter> chapter;
  std::size_t page = 0;
};

/// What a probe reads.
struct Sample {
  storage::Path file;
  std::optional<storage::Extent> extent;  ///< Nothing for all of the file.
};

/// Series, chapters and pages, over a `Storage`. Every call may block, unless it says otherwise, so make it on a
/// worker; any thread. A call waits only for the paths that it needs. None but `sample` needs a scan to have run.
class Library {
 public:
  struct Options {
    /// How long a listing goes on looking up sizes, and the kinds of folders that no scan has reached.
    Duration listing_patience = 1s;
    /// Unpacked pages that are waiting to be sent, all together. Past it, `content_of` is `overloaded`. What is
    /// kept of solid archives is in proportion.
    std::uint64_t unpacked_bytes = 384 << 20;
    /// iconv's name for the code page of an archive's names, where they are not UTF-8. Empty for CP437.
    std::string archive_charset;
    /// Called once at most, on any thread, if such an archive is met while no charset is set.
    std::function<void(const storage::Path& archive)> met_code_page;
  };

  explicit Library(storage::Storage& storage);
  Library(storage::Storage& storage, const Options& options);
  ~Library();

  /// A folder, an archive's pages, or a sliced chapter, which has no entries.
  Result<Listing> list(const storage::Path& path);
  /// The `next` of a chapter's listing, which a broken archive has too. It passes over empty files, but not damaged
  /// ones: a reader should learn that a chapter is missing.
  [[nodiscard]] std::optional<storage::Path> listed_after(const storage::Path& chapter);

  /// A request's lookup phase. A folder is `missing`. Below a root that has vanished, nothing is `missing`: that is a
  /// `system` fault, here, in `list` and in `chapter_at`.
  Result<Item> find(const storage::Path& path);
  /// A request's open phase. A file that is no longer what `find` saw is a `changed_error`.
  Result<std::shared_ptr<storage::File>> open(const Item& item);
  /// For a page in an archive, this is its first read. `file` is what `open` gave.
  Result<formats::Content> content_of(const Item& item, storage::File& file);
  /// For when a page is damaged. A share's cache may have given the directory of the file that this one
  /// replaced.
  void forget_directory(const storage::Path& archive);

  /// The chapter that `path` is, or is a page of. Artwork, a video's separate sound, other files and plain
  /// folders are `missing`.
  Result<std::shared_ptr<const formats::Chapter>> chapter_at(const storage::Path& path);
  /// The chapter that follows in the same series, if any. It reads that one's directory, which `chapter_at` then
  /// has, and passes over a broken archive.
  Result<std::optional<storage::Path>> chapter_after(const formats::Chapter& chapter);

  /// The page or chapter that `name` is, or else the first real chapter below it. A name that is no path is looked for
  /// among what scans have found; if it fits several things it is `invalid`, and the message lists them.
  Result<Start> start_of(const storage::Path& name);

  /// See heir.h.
  [[nodiscard]] std::optional<Heir> heir_of(const storage::Path& missing, std::uint64_t size);

  /// A random page of an indexed chapter that `allowed` accepts; `missing` if a few tries find none. It reads no file,
  /// since that would wake the disk before the probe does: of a one-file chapter it picks a run the size of a page.
  Result<Sample> sample(std::uint64_t seed, const std::function<bool(const storage::Path& chapter)>& allowed);

  /// What scans have found. Never blocks.
  [[nodiscard]] Index& index();

  /// Frees the decoders and unpacked pages of solid archives that nobody has read for `idle`. Never blocks.
  void release_unused(Duration idle);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pagewarm::library
