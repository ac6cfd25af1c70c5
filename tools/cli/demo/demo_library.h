#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "base/result.h"

namespace pagewarm::cli::demo {

struct Shape {
  int chapters = 3;  ///< In each series.
  int pages = 12;    ///< In each chapter.
};

struct Made {
  std::uint64_t series = 0, chapters = 0, pages = 0, bytes = 0;
};

/// Draws a few series into a folder that is new or empty: of plain folders, of volumes and of CBZ files.
/// `progress` is given the fraction done.
Result<Made> make_library(const std::filesystem::path& folder, Shape shape,
                          const std::function<void(double)>& progress);

}  // namespace pagewarm::cli::demo
