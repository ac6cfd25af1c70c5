#pragma once

#include <string>
#include <vector>

#include "tests/race/figures.h"

namespace pagewarm::race {

struct Bar {
  std::string label;
  Samples samples;    ///< At least one.
  bool ours = false;  ///< Drawn in colour, where the others are grey.
};

struct BarGroup {
  std::string label;
  std::vector<Bar> bars;
};

struct Chart {
  std::string title, subtitle, unit;
  std::vector<BarGroup> groups;
};

/// Horizontal bars on one linear scale from zero. A bar is a median, and a whisker its range.
/// It paints its own background, light or dark as the viewer prefers, so it is legible on any page.
[[nodiscard]] std::string svg_of(const Chart& chart);

}  // namespace pagewarm::race
