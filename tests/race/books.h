#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "tools/bench/catalogue.h"

namespace pagewarm::race {

struct Shelf {
  std::size_t books = 1, chapters = 1, pages = 16;
  std::size_t page_kb = 600;  ///< On average. Each is within 40% of it.
  std::size_t edition = 0;    ///< Each has names and sizes of its own, so other files stall on the NAS.
  bool sparse = false;        ///< Pages are mostly holes, which spares the disk behind a simulated NAS.
};

/// Returns each book's pages in reading order, addressed by their targets on a `Server`. Numbers are not padded, so
/// that is not the order of the names' bytes.
std::vector<bench::Chapter> write_books(const std::filesystem::path& library, const Shelf& shelf);

}  // namespace pagewarm::race
