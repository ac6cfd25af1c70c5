#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "base/time.h"
#include "tools/bench/fetcher.h"
#include "tools/bench/tally.h"

namespace pagewarm::bench {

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

}  // namespace pagewarm::bench
