#pragma once

#include <cstdint>
#include <optional>

#include "readahead/library/folders.h"
#include "readahead/library/series.h"

// What has become of a chapter that is no longer at its path: downloaders upgrade, rename and delete them.
namespace pagewarm::library {

struct Heir {
  storage::Path path;
  bool is_the_same = true;  ///< It is that chapter, and not the one that followed it.
};

/// The size of the chapter's file, or of a folder's middle page. Zero if that cannot be had. Blocks.
[[nodiscard]] std::uint64_t identifying_size(storage::Storage& storage, const formats::Chapter& chapter);

/// The same chapter under a new name or in a renamed folder, going by its `identifying_size`; another copy of it; or
/// the next one. Nothing where the folder around it has gone too, as on a share that is not mounted. Blocks.
[[nodiscard]] std::optional<Heir> heir_of(storage::Storage& storage, Folders& folders, const storage::Path& missing,
                                          std::uint64_t size, const HasContent& has_content);

}  // namespace pagewarm::library
