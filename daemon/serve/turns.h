#pragma once

#include <future>
#include <optional>
#include <unordered_map>

#include "readahead/storage/path.h"

namespace pagewarm::serve {

/// Lines up the requests for pages of one archive in order of arrival. A browser asks for the page on screen and two
/// more at once; read together from one file they make the disk seek back and forth, and the first may end last.
/// Loop thread only.
class Turns {
 public:
  struct Turn {
    std::shared_future<void> earlier;  ///< Ready when the request before has been read. Not valid if there is none.
    std::optional<std::promise<void>> mine;  ///< Dropping it lets the next one go.
  };

  /// Empty for a path that is in no archive.
  [[nodiscard]] Turn take(const storage::Path& page);

 private:
  std::unordered_map<storage::Path, std::shared_future<void>> last_in_line_;
};

}  // namespace pagewarm::serve
