#pragma once

#include <string>

namespace pagewarm::storage {

/// Whether `place` is `folder` or lies below it, by its name, through links, or through another mount of the same
/// files. Neither need exist yet. What lies below a hidden name is outside, since it is never served. May block.
[[nodiscard]] bool is_reachable_within(const std::string& place, const std::string& folder);

}  // namespace pagewarm::storage
