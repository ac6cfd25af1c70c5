#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace pagewarm::race {

/// A series: for each chapter, its pages' paths in the library. All in reading order.
using Book = std::vector<std::vector<std::string>>;

struct Shelf {
  std::size_t books = 1, chapters = 1, pages = 16;
  std::size_t page_kb = 600;  ///< On average. Each is within 40% of it.
  std::size_t edition = 0;    ///< Each has names and sizes of its own, so other files stall on the NAS.
  bool sparse = false;        ///< Pages are mostly holes, which spares the disk behind a simulated NAS.
};

/// Numbers are not padded, so reading order is not the order of the names' bytes.
std::vector<Book> write_books(const std::filesystem::path& library, const Shelf& shelf);

}  // namespace pagewarm::race
