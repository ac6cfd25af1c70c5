#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/result.h"
#include "readahead/storage/storage.h"

namespace pagewarm::bench {

struct Page {
  std::string address;  ///< A URL, or a file's path.
  /// What to read of a file that holds other pages too: its directory, then this page. Empty for all of the file.
  std::vector<storage::Extent> extents;
};

/// Pages in reading order.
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
  virtual Result<Place> look(const std::string& key) = 0;
};

}  // namespace pagewarm::bench
