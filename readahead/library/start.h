#pragma once

#include <optional>
#include <vector>

#include "readahead/library/folders.h"
#include "readahead/library/index.h"
#include "readahead/library/series.h"

// What someone means by a name, and where they begin in it. Any thread; calls block.
namespace pagewarm::library {

/// The chapter in or below `folder` that is read first. Specials, samples and artwork come only if there is nothing
/// else.
Result<std::optional<storage::Path>> first_chapter_in(Folders& folders, const storage::Path& folder,
                                                      const HasContent& has_content);

/// The folders and chapter files that `name` fits best, ignoring case, accents, punctuation and folders left out. A
/// whole title is a better fit than some of its words. The index keeps no file's name, so unless a folder has the whole
/// title, this lists up to a few hundred folders that hold chapter files.
[[nodiscard]] std::vector<storage::Path> paths_matching(storage::Storage& storage, const Index& index,
                                                        const storage::Path& name);

}  // namespace pagewarm::library
