#pragma once

#include "base/result.h"
#include "daemon/api/saved_page.h"
#include "daemon/progress/store.h"
#include "readahead/formats/chapter.h"

namespace pagewarm::progress {

/// What to save, but for its time, when a client chooses a page of `chapter`. `missing` if it has no such page.
Result<Saved> chosen_page(const formats::Chapter& chapter, const api::PageChoice& choice);

}  // namespace pagewarm::progress
