#pragma once

#include <string>

#include "tools/cli/demo/canvas.h"

namespace pagewarm::cli::demo {

/// A PNG of landscapes in panels, with the page's number in the sun and the chapter's at the foot.
/// The same arguments give the same picture.
[[nodiscard]] std::string draw_page(const Palette& palette, int chapter, int page);

}  // namespace pagewarm::cli::demo
