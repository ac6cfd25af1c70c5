#pragma once

#include <cstddef>
#include <vector>

#include "readahead/formats/archive.h"

namespace pagewarm::formats {

/// Turns names as an archive stores them into ones that can be listed and fetched: UTF-8, with at most `most_folders`
/// slashes, no "." or "..", and no two alike. Folders and hidden files are left with no name.
void tidy_member_names(std::vector<Member>& members, std::size_t most_folders);

}  // namespace pagewarm::formats
