#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

// Files that are read and written whole. Both calls block.
namespace pagewarm {

/// Refuses anything but a regular file of up to 4 MiB.
[[nodiscard]] Result<std::string> read_small_file(const std::string& path);

/// After a crash the file is the old one or the new. Only its owner may read it.
Result<> replace_file(const std::string& path, std::string_view text);

}  // namespace pagewarm
