#include "tools/bench/reading.h"

#include <algorithm>

namespace pagewarm::bench {
namespace {

std::vector<Reader> deal(std::span<const SharedChapter> chapters, const ReadingOptions& options) {
  std::vector<Reader> readers;
  for (std::size_t reader = 0; reader < options.readers; ++reader) {
    std::vector<SharedChapter> hand;
    for (std::size_t at = reader; at < chapters.size(); at += options.readers) hand.push_back(chapters[at]);
    readers.emplace_back(hand, options.pace);
  }
  return readers;
}

/// Returns when the next page will be turned.
TimePoint turn_pages(std::span<Reader> readers, Fetcher& fetcher, bool read_ahead, Tally& tally) {
  TimePoint next = TimePoint::max();
  for (std::size_t number = 0; number < readers.size(); ++number) {
    Reader& reader = readers[number];
    for (const std::size_t turn : reader.advance(fetcher.now(), tally)) {
      fetcher.start({.page = &reader.page(turn), .reader = number, .turn = turn, .read_ahead = read_ahead});
    }
    next = std::min(next, reader.next_turn().value_or(next));
  }
  return next;
}

}  // namespace

Reading read_through(Fetcher& fetcher, std::span<const SharedChapter> chapters, const ReadingOptions& options) {
  std::vector<Reader> readers = deal(chapters, options);
  Reading reading;
  Tally& tally = reading.tally;
  for (bool turned_away = false; !turned_away && options.goes_on(tally.counts);) {
    const TimePoint next_turn = turn_pages(readers, fetcher, options.read_ahead, tally);
    reading.finished = std::ranges::all_of(readers, &Reader::is_done);
    if (reading.finished) break;
    for (const Fetched& fetched : fetcher.wait(std::min(next_turn, fetcher.now() + 100ms))) {
      readers[fetched.fetch.reader].arrived(fetched);
      tally.add(fetched);
      turned_away |= fetched.failure && fetched.failure->turned_away;
    }
    turned_away &= options.stop_if_turned_away && tally.counts.pages == 0;
  }
  fetcher.abandon();
  for (const Reader& reader : readers) {
    if (reader.last_seen() != nullptr) reading.last_pages.push_back(*reader.last_seen());
  }
  return reading;
}

}  // namespace pagewarm::bench
