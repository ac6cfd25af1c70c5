#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "daemon/data/database.h"
#include "readahead/storage/path.h"

// A library path changes with the roots: a second one puts a folder's name before every path of the first. So pages are
// saved by their chapter's location on this machine, which adding, removing or reordering roots leaves alone.
namespace pagewarm::progress {

struct Root {
  storage::Path top;
  std::string location;  ///< Absolute, as the user named it, and ending in a slash.
};

/// The roots for these `--library` folders. Touches no file.
[[nodiscard]] std::vector<Root> roots_of(const std::vector<std::string>& folders);

/// Gives `roots` the pages that were saved while they were mounted elsewhere. The library is not consulted, since it
/// may be away; instead pages are copied, never moved, so that a wrong guess only leaves pages of chapters that do not
/// exist. Writes nothing unless the roots have changed.
Result<> adopt_roots(data::Database& database, const std::vector<Root>& roots);

}  // namespace pagewarm::progress
