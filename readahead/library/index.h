#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "readahead/library/folders.h"
#include "readahead/storage/path.h"

namespace pagewarm::library {

/// Every folder that a scan has found, and how many pages and one-file chapters it holds: no file's name is kept.
/// It may be behind the storage. Any thread; no I/O. A call takes time in proportion to the folders below its path.
class Index {
 public:
  enum class Kind {
    unknown,  ///< Not scanned far enough to tell.
    empty,    ///< No chapter in it or below it.
    chapter,
    volume,  ///< Or any other part of a series.
    series,
    shelf,  ///< Holds series, and no chapter of its own.
  };
  struct Folder {
    storage::Path path;
    Kind kind = Kind::unknown;
    std::uint32_t pages = 0;          ///< Images directly in it: pages if it is a chapter, and otherwise artwork.
    std::uint32_t chapter_files = 0;  ///< Files directly in it that are chapters.
    std::int64_t modified_ns = 0;
  };
  struct Totals {
    std::uint64_t series = 0, chapters = 0;
  };

  explicit Index(std::vector<storage::Path> roots);
  ~Index();

  [[nodiscard]] std::optional<Folder> find(const storage::Path& path) const;
  /// The folders directly in `path`.
  [[nodiscard]] std::vector<Folder> children(const storage::Path& path) const;
  /// Calls `visit` for every folder below `path`, then for `path`: a folder comes after those that it holds. The index
  /// is locked meanwhile, so `visit` must neither block nor call it.
  void for_each(const storage::Path& path, const std::function<void(const Folder&)>& visit) const;
  [[nodiscard]] Totals totals(const storage::Path& path) const;
  /// Whether a scan has ever found a folder, page or chapter in `root`.
  [[nodiscard]] bool has_content(const storage::Path& root) const;

  /// Takes in a folder's listing: subfolders that have gone are dropped, and new ones are `unknown`. True if it
  /// differs from the last one.
  bool record(const storage::Path& path, std::int64_t modified_ns, FolderSummary summary);

 private:
  struct Node;
  struct Tally;

  [[nodiscard]] const Node* node_at(const storage::Path& path) const;
  [[nodiscard]] Node& make_node(const storage::Path& path);

  const std::vector<storage::Path> roots_;
  mutable std::mutex mutex_;
  std::unique_ptr<Node> top_;
};

}  // namespace pagewarm::library
