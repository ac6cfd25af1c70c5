#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "readahead/storage/storage.h"

namespace pagewarm::bench {

struct Page {
  std::string address;  ///< A URL, or a file's path.
  /// What to read of a file that holds other pages too: its directory, then this page. Empty for all of the file.
  std::vector<storage::Extent> extents;
  bool follows_a_chapter = false;  ///< It is the first of a chapter that its reader goes on to.
};

/// Pages in reading order: of one chapter, or of some that are read in a row.
using Chapter = std::vector<Page>;
using SharedChapter = std::shared_ptr<const Chapter>;

/// A library as a tree that is looked into one place at a time, without reading any page.
class Catalogue {
 public:
  /// A chapter has pages; a folder has the keys of what it holds, in reading order.
  struct Place {
    Chapter pages;
    std::vector<std::string> inside;
  };

  virtual ~Catalogue() = default;

  /// The top's key is empty.
  virtual Result<Place> list(const std::string& key) = 0;
  /// The key of the chapter that a reader goes on to, if there is one.
  virtual Result<std::optional<std::string>> next_after(const std::string& key) = 0;
};

/// The file that --urls names: a page's URL on each line, and a blank line between chapters. `#` starts a comment line.
class UrlList final : public Catalogue {
 public:
  /// Errors name the file, and the line if one is at fault.
  static Result<UrlList> read(const std::string& path);
  static Result<UrlList> parse(std::string_view text);

  Result<Place> list(const std::string& key) override;
  Result<std::optional<std::string>> next_after(const std::string& key) override;

 private:
  std::vector<Chapter> chapters_;
};

struct Draw {
  /// All different, in the order to read them. Fewer than wanted if the library has no more.
  std::vector<SharedChapter> chapters;
  std::size_t listings = 0;
  std::size_t unreadable = 0;  ///< Chapters and folders that were passed over...
  std::string first_problem;   ///< ...and why the first was.
};

struct DrawOptions {
  std::size_t chapters = 0;
  std::size_t pages = 0;  ///< Each chapter is cut to this many.
  std::uint64_t seed = 0;
  std::function<void(std::size_t found)> on_progress;
  /// Above 1, each draw goes on through this many chapters, or at least two. The first is then cut to its last `pages`,
  /// the last to its first, and those between are whole.
  std::size_t in_a_row = 1;
};

/// Draws chapters without replacement. Each draw walks down from the top at random, so the cost goes with the number
/// drawn and not with the library. Read-ahead warms the chapter after the one being read, so where both are drawn the
/// later comes first. The same seed and library give the same draw. Fails if the top cannot be read, or a listing times
/// out.
Result<Draw> draw_chapters(Catalogue& catalogue, const DrawOptions& options);

}  // namespace pagewarm::bench
