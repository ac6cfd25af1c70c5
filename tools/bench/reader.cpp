#include "tools/bench/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/escape.h"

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

std::optional<Spread> spread_of(std::vector<double> times) {
  if (times.empty()) return std::nullopt;
  std::ranges::sort(times);
  const auto percentile = [&](std::size_t percent) { return times[(times.size() * percent + 99) / 100 - 1]; };
  const double mean = std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size());
  return Spread{percentile(50), percentile(95), percentile(99), times.back(), mean};
}

Counts& Counts::operator+=(const Counts& other) {
  pages += other.pages;
  errors += other.errors;
  bytes += other.bytes;
  for (const auto& [cause, seen] : other.causes) {
    causes.try_emplace(cause, Cause{0, seen.example}).first->second.pages += seen.pages;
  }
  return *this;
}

void Tally::add(const Fetched& fetched) {
  if (fetched.failure) {
    const std::string& address = fetched.fetch.page->address;
    const std::size_t query = address.starts_with('/') ? std::string::npos : address.find('?');
    counts += {.errors = 1, .causes = {{fetched.failure->cause, {1, printable(address.substr(0, query))}}}};
    return;
  }
  counts += {.pages = 1, .bytes = fetched.bytes};
  ttfb.push_back(to_ms(fetched.first_byte - fetched.started));
  total.push_back(to_ms(fetched.ended - fetched.started));
}

std::string described(const std::string& cause, const Counts::Cause& seen) {
  return fmt::format("{} ({})", cause, seen.example);
}

Reader::Reader(std::span<const SharedChapter> chapters, Pace pace) : pace_(pace) {
  for (const SharedChapter& chapter : chapters) {
    for (auto page = chapter->begin(); page != chapter->end();) {
      const auto last = std::find_if(page + 1, chapter->end(), [](const Page& each) { return each.follows_a_chapter; });
      const std::size_t start = turns_.size(), end = start + static_cast<std::size_t>(last - page);
      for (; page != last; ++page) turns_.push_back({&*page, start, end});
    }
  }
}

std::vector<std::size_t> Reader::advance(TimePoint now, Tally& tally) {
  std::vector<std::size_t> wanted;
  while (!is_done() && (!thinks_until_ || *thinks_until_ <= now)) {
    const Turn& turn = turns_[current_];
    if (thinks_until_) {
      thinks_until_.reset();
      turned_ = now;
      while (requested_ < std::min(current_ + 1 + pace_.ahead, turn.chapter_end)) wanted.push_back(requested_++);
    }
    if (!turn.arrived) break;
    look_at_page(tally);
  }
  return wanted;
}

void Reader::look_at_page(Tally& tally) {
  const Turn& turn = turns_[current_];
  const TimePoint shown = std::max(turned_, *turn.arrived);
  if (!turn.failed) {
    tally.wait.push_back(to_ms(shown - turned_));
    if (current_ == turn.chapter_start) {
      (turn.page->follows_a_chapter ? tally.next_chapter : tally.first_page).push_back(tally.wait.back());
    }
    last_seen_ = turn.page;
  }
  thinks_until_ = shown + pace_.think;
  ++current_;
}

void Reader::arrived(const Fetched& fetched) {
  Turn& turn = turns_[fetched.fetch.turn];
  turn.arrived = fetched.ended;
  turn.failed = fetched.failure.has_value();
}

Reading read_through(Fetcher& fetcher, std::span<const SharedChapter> chapters, const ReadingOptions& options) {
  std::vector<Reader> readers = deal(chapters, options);
  Reading reading;
  Tally& tally = reading.tally;
  for (bool refused = false; !refused && options.keep_going(tally.counts);) {
    const TimePoint next_turn = turn_pages(readers, fetcher, options.read_ahead, tally);
    reading.finished = std::ranges::all_of(readers, &Reader::is_done);
    if (reading.finished) break;
    for (const Fetched& fetched : fetcher.wait(std::min(next_turn, fetcher.now() + 100ms))) {
      readers[fetched.fetch.reader].arrived(fetched);
      tally.add(fetched);
      refused |= fetched.failure && fetched.failure->refused;
    }
    refused &= options.stop_if_refused && tally.counts.pages == 0;
  }
  fetcher.abandon();
  for (const Reader& reader : readers) {
    if (reader.last_seen() != nullptr) reading.last_pages.push_back(*reader.last_seen());
  }
  return reading;
}

}  // namespace pagewarm::bench
