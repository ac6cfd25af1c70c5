#pragma once

namespace pagewarm::plan {

/// How far ahead of a reader to warm.
enum class Reach {
  none,
  glance,   ///< A few pages.
  chapter,  ///< The rest of the chapter.
  onward,   ///< The rest of the chapter, then the next.
};

}  // namespace pagewarm::plan
