#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/time.h"
#include "tools/bench/fetcher.h"

namespace pagewarm::bench {

/// Of some times in milliseconds. Percentiles are exact, by nearest rank.
struct Spread {
  double p50 = 0, p95 = 0, p99 = 0, max = 0, mean = 0;
};

/// Nothing if there are no times.
[[nodiscard]] std::optional<Spread> spread_of(std::vector<double> times);

struct Counts {
  struct Cause {
    std::size_t pages = 0;
    std::string example;  ///< Safe to print, and without its query, which may hold a key.
  };

  std::size_t pages = 0, errors = 0;  ///< A page that failed is only an error.
  std::uint64_t bytes = 0;
  std::map<std::string, Cause> causes;

  Counts& operator+=(const Counts& other);
};

/// What some readers met. Times are in milliseconds, and a page that failed has none.
struct Tally {
  Counts counts;
  std::vector<double> wait, first_page, next_chapter, ttfb, total;

  void add(const Fetched& fetched);
};

/// "status 404 (http://nas/A/1.jpg)"
[[nodiscard]] std::string described(const std::string& cause, const Counts::Cause& seen);

struct Pace {
  Duration think{};
  std::size_t ahead = 0;  ///< Pages preloaded. As in a browser, none of the next chapter's is.
};

/// Someone who turns to a page, waits until it is there, looks at it and turns again. Does no I/O and reads no clock.
class Reader {
 public:
  /// The chapters must outlive it.
  Reader(std::span<const SharedChapter> chapters, Pace pace);

  /// Moves on as far as `now` allows, adding waits to `tally`. Returns the turns whose pages to fetch now.
  [[nodiscard]] std::vector<std::size_t> advance(TimePoint now, Tally& tally);
  void arrived(const Fetched& fetched);

  [[nodiscard]] const Page& page(std::size_t turn) const { return *turns_[turn].page; }
  /// When it will next turn a page. Nothing while it waits for one.
  [[nodiscard]] std::optional<TimePoint> next_turn() const { return is_done() ? std::nullopt : thinks_until_; }
  [[nodiscard]] bool is_done() const { return current_ == turns_.size(); }
  /// Null if every page so far has failed.
  [[nodiscard]] const Page* last_seen() const { return last_seen_; }

 private:
  struct Turn {
    const Page* page = nullptr;
    std::size_t chapter_start = 0, chapter_end = 0;
    std::optional<TimePoint> arrived;
    bool failed = false;
  };

  void look_at_page(Tally& tally);

  Pace pace_;
  std::vector<Turn> turns_;
  std::size_t current_ = 0, requested_ = 0;
  std::optional<TimePoint> thinks_until_ = TimePoint::min();
  TimePoint turned_;
  const Page* last_seen_ = nullptr;
};

/// Some readers going through their chapters side by side.
struct Reading {
  Tally tally;
  std::vector<Page> last_pages;  ///< Each reader's, so surely warm.
  bool finished = false;
};

struct ReadingOptions {
  std::size_t readers = 1;
  Pace pace;
  bool read_ahead = true;
  bool stop_if_refused = false;  ///< Before any page has come.
  /// Called at least ten times a second. False ends the reading.
  std::function<bool(const Counts&)> keep_going;
};

/// Deals the chapters out like cards, so that they are begun in about the order given.
[[nodiscard]] Reading read_through(Fetcher& fetcher, std::span<const SharedChapter> chapters,
                                   const ReadingOptions& options);

}  // namespace pagewarm::bench
