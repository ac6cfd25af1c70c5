#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

namespace pagewarm::naming {

/// Where a reader goes from one of a folder's chapters or subfolders. Both are places in the reading order, and
/// following either comes to an end.
struct Link {
  static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

  /// What is read after it. That is never a copy of it, or an omnibus of chapters that are there singly. Only after
  /// video or audio can it be another title, which `succession` then has to judge.
  std::uint32_t next = none;
  /// The same chapter in another file. `next` leads to the first of a chapter's copies, and this to the others.
  std::uint32_t copy = none;
};

struct ChapterOrder {
  std::vector<std::size_t> positions;  ///< Of the names, in reading order.
  std::vector<Link> links;             ///< One for each of those.
};

/// The result does not depend on the order that the names are given in.
[[nodiscard]] ChapterOrder order_chapters(std::span<const std::string_view> names);

}  // namespace pagewarm::naming
