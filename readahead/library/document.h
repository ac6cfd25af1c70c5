#pragma once

#include "readahead/library/chapter.h"

namespace pagewarm::library {

/// A PDF or EPUB as a chapter, from its size alone.
[[nodiscard]] Chapter document_chapter(storage::Path path, storage::Path series, const storage::Attributes& attributes);

}  // namespace pagewarm::library
