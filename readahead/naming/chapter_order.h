#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "readahead/naming/label.h"

namespace pagewarm::naming {

/// What each name says, when read beside the others.
[[nodiscard]] std::vector<Label> label_chapters(std::span<const std::string_view> names);

[[nodiscard]] std::vector<std::size_t> order_chapters(std::span<const std::string_view> names);
[[nodiscard]] std::vector<std::size_t> order_titles(std::span<const std::string_view> names);

/// The first of `ordered` after `current` that its reader has not just read in another form; else `ordered.size()`.
[[nodiscard]] std::size_t following(std::span<const Label> ordered, std::size_t current);

}  // namespace pagewarm::naming
