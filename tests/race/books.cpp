#include "tests/race/books.h"

#include <fmt/core.h>

#include <random>

#include "base/escape.h"
#include "tests/race/waiting.h"
#include "tests/support/scratch.h"

namespace pagewarm::race {

std::vector<bench::Chapter> write_books(const std::filesystem::path& library, const Shelf& shelf) {
  std::mt19937 sizes(shelf.edition);
  std::vector<bench::Chapter> books(shelf.books);
  for (std::size_t series = shelf.edition * shelf.books; bench::Chapter & book : books) {
    for (std::size_t at = 0; at < shelf.chapters * shelf.pages; ++at) {
      stop_if_interrupted();
      const std::size_t chapter = at / shelf.pages, page = at % shelf.pages;
      const std::string path = fmt::format("Series {}/Chapter {}/{}.jpg", series, chapter + 9, page + 1);
      const std::size_t size = shelf.page_kb * 1024 * (600 + sizes() % 801) / 1000;
      support::write_file(library / path, support::page_bytes(path, shelf.sparse ? 16 : size));
      std::filesystem::resize_file(library / path, size);
      book.push_back({.address = "/files/" + url_encoded(path), .follows_a_chapter = chapter > 0 && page == 0});
    }
    ++series;
  }
  return books;
}

}  // namespace pagewarm::race
