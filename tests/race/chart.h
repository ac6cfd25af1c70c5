#pragma once

#include <span>
#include <string>
#include <string_view>

namespace pagewarm::race {

struct Bar {
  std::string label, value;
  double share = 0;   ///< Of the full width.
  bool ours = false;  ///< Drawn in colour, where the others are grey.
};

/// Horizontal bars. It paints its own background, light or dark as the viewer prefers, so it is legible on any page.
[[nodiscard]] std::string svg_of(std::string_view title, std::span<const Bar> bars);

}  // namespace pagewarm::race
