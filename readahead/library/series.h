#pragma once

#include <functional>
#include <optional>

#include "readahead/library/folders.h"

namespace pagewarm::library {

/// The root that holds `path`. Nothing for the top of several roots, or a name that is none of them. Never blocks.
[[nodiscard]] std::optional<storage::Path> root_of(const storage::Storage& storage, const storage::Path& path);

/// The nearest folder above `chapter` that is more than a part of a series, and at most its root. Never blocks.
[[nodiscard]] storage::Path series_of(const storage::Storage& storage, const storage::Path& chapter);

/// Whether a file that is named as a chapter has anything to read in it.
using HasContent = std::function<Result<bool>(const storage::Path& file)>;

/// The chapter that is read after `chapter`, in its folder or in the next that goes on with it.
Result<std::optional<storage::Path>> next_chapter(const storage::Storage& storage, Folders& folders,
                                                  const storage::Path& chapter, const HasContent& has_content);

}  // namespace pagewarm::library
