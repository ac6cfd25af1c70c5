#pragma once

#include <string>
#include <vector>

#include "readahead/storage/storage.h"

namespace pagewarm::formats {

struct Page {
  /// Below the chapter's path; in an archive it may hold slashes. Empty for a slice.
  std::string name;
  /// What to warm of the chapter's file so that this page is quick. Unused in a folder, where a page is a whole file.
  storage::Extent stored;
};

struct Range {
  storage::Path file;
  storage::Extent extent;
};

/// A chapter's pages in reading order. Immutable, and shared between threads.
struct Chapter {
  enum class Kind {
    folder,
    archive,
    sliced,  ///< One file that is served as bytes. Its "pages" are consecutive slices of the file.
  };

  storage::Path path, series;
  Kind kind = Kind::folder;
  storage::Attributes attributes;  ///< Of the folder or file, when the pages were listed.
  std::vector<Page> pages;
  /// What a program reads to open it: an archive's signature and directory, a document's two ends, the start of
  /// each of a film's subtitles and sound tracks. A film's own opening takes a rehearsal to find.
  std::vector<Range> opening;
};

}  // namespace pagewarm::formats
