#pragma once

#include "readahead/formats/chapter.h"

namespace pagewarm::formats {

/// A PDF or EPUB as a chapter, from its size alone.
[[nodiscard]] Chapter document_chapter(storage::Path path, storage::Path series, const storage::Attributes& attributes);

}  // namespace pagewarm::formats
