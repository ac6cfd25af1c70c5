#include "tests/race/books.h"

#include <fmt/core.h>

#include <random>

#include "tests/race/waiting.h"
#include "tests/support/scratch.h"

namespace pagewarm::race {
namespace {

std::vector<std::string> write_chapter(const std::filesystem::path& library, const std::string& chapter,
                                       const Shelf& shelf, std::mt19937& sizes) {
  stop_if_interrupted();
  std::vector<std::string> pages;
  for (std::size_t page = 1; page <= shelf.pages; ++page) {
    const std::string& path = pages.emplace_back(fmt::format("{}/{}.jpg", chapter, page));
    const std::size_t size = shelf.page_kb * 1024 * (600 + sizes() % 801) / 1000;
    support::write_file(library / path, support::page_bytes(path, shelf.sparse ? 16 : size));
    std::filesystem::resize_file(library / path, size);
  }
  return pages;
}

}  // namespace

std::vector<Book> write_books(const std::filesystem::path& library, const Shelf& shelf) {
  std::mt19937 sizes(shelf.edition);
  std::vector<Book> books(shelf.books);
  for (std::size_t book = 0; book < shelf.books; ++book) {
    for (std::size_t chapter = 0; chapter < shelf.chapters; ++chapter) {
      const std::string folder = fmt::format("Series {}/Chapter {}", shelf.edition * shelf.books + book, chapter + 9);
      books[book].push_back(write_chapter(library, folder, shelf, sizes));
    }
  }
  return books;
}

}  // namespace pagewarm::race
