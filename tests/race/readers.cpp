#include "tests/race/readers.h"

#include <numeric>
#include <stdexcept>

#include "tests/race/waiting.h"

namespace pagewarm::race {

Waits read_pages(bench::Fetcher& fetcher, std::span<const bench::SharedChapter> rows, bench::Pace pace,
                 const std::function<void(std::size_t)>& on_progress) {
  const auto keep_going = [&](const bench::Counts& counts) {
    stop_if_interrupted();
    for (const auto& [cause, seen] : counts.causes) throw std::runtime_error(bench::described(cause, seen));
    if (on_progress) on_progress(counts.pages);
    return true;
  };
  const bench::Tally tally =
      bench::read_through(fetcher, rows, {.readers = rows.size(), .pace = pace, .keep_going = keep_going}).tally;
  return {std::reduce(tally.wait.begin(), tally.wait.end()) / 1000, bench::spread_of(tally.wait).value().max / 1000,
          bench::spread_of(tally.first_page).value().mean};
}

}  // namespace pagewarm::race
