#include "tests/race/readers.h"

#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "base/escape.h"
#include "tests/race/waiting.h"
#include "tools/bench/reader.h"

namespace pagewarm::race {

Waits read_pages(bench::Fetcher& fetcher, std::span<const bench::SharedChapter> rows, Duration think) {
  const auto keep_going = [](const bench::Counts& counts) {
    stop_if_interrupted();
    return counts.errors == 0;
  };
  const bench::Tally tally =
      bench::read_through(fetcher, rows, {.readers = rows.size(), .pace = {think, 2}, .keep_going = keep_going}).tally;
  if (const auto& causes = tally.counts.causes; !causes.empty()) {
    throw std::runtime_error(bench::described(causes.begin()->first, causes.begin()->second));
  }
  return {std::reduce(tally.wait.begin(), tally.wait.end()) / 1000, bench::spread_of(tally.first_page).value().mean};
}

std::vector<bench::SharedChapter> pages_at(const std::string& url, std::span<const Book> books, std::size_t chapters) {
  std::vector<bench::SharedChapter> rows;
  for (const Book& book : books) {
    bench::Chapter pages;
    for (const auto& paths : std::span(book).first(chapters)) {
      for (const std::string& path : paths) {
        pages.push_back({url + "/files/" + url_encoded(path), {}, !pages.empty() && &path == &paths.front()});
      }
    }
    rows.push_back(std::make_shared<const bench::Chapter>(std::move(pages)));
  }
  return rows;
}

}  // namespace pagewarm::race
