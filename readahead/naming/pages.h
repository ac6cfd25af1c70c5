#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace pagewarm::naming {

/// Paths are ordered a segment at a time: subfolders as chapters are, and each one's pages together.
[[nodiscard]] std::vector<std::size_t> order_pages(std::span<const std::string_view> paths);

}  // namespace pagewarm::naming
