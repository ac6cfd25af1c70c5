#pragma once

#include <optional>

#include "readahead/formats/chapter.h"
#include "readahead/library/folders.h"
#include "readahead/library/index.h"

namespace pagewarm::library {

/// The root that holds `path`. Nothing for the top of several roots, or a name that is none of them. Never blocks.
[[nodiscard]] std::optional<storage::Path> root_of(const storage::Storage& storage, const storage::Path& path);

/// The nearest folder above `chapter` that is not named as a volume, and at most its root. Never blocks.
[[nodiscard]] storage::Path series_of(const storage::Storage& storage, const storage::Path& chapter);

/// The chapter that follows in `series`, across its volumes. `index` only saves looking into other series.
Result<std::optional<storage::Path>> next_chapter(Folders& folders, const Index& index, const storage::Path& series,
                                                  const storage::Path& chapter);

}  // namespace pagewarm::library
