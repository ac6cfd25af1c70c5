#pragma once

#include <cstdint>
#include <functional>

#include "readahead/library/folders.h"
#include "readahead/library/index.h"
#include "readahead/library/library.h"

namespace pagewarm::library {

/// As `Library::sample`. Every indexed chapter is as likely as any other.
Result<Sample> pick_sample(storage::Storage& storage, Folders& folders, const Index& index, std::uint64_t seed,
                           const std::function<bool(const storage::Path& chapter)>& allowed);

}  // namespace pagewarm::library
