#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "base/time.h"
#include "readahead/plan/throttle.h"

namespace pagewarm::plan {

using ChapterId = std::uint64_t;
using MountId = std::uint32_t;

struct PageId {
  ChapterId chapter = 0;
  std::size_t page = 0;

  auto operator<=>(const PageId&) const = default;
};

struct ChapterShape {
  MountId mount = 0;
  std::vector<std::uint64_t> page_bytes;  ///< 0 where it is unknown until the page is opened.
  bool is_one_file = false;               ///< It is open already, so its pages need no touch.
};

/// One step for one page. `offset` counts from the page's start, and `length` may pass its end.
struct Read {
  Throttle::Id id = 0;
  PageId page;
  Step step = Step::touch;
  std::uint64_t offset = 0, length = 0;
};

struct Outcome {
  enum class Found {
    read,     ///< The bytes were read.
    cached,   ///< The whole page is cached, and nothing was read.
    evicted,  ///< A check or a look found part of it gone.
    unsure,   ///< A check could not tell, or a look found nothing amiss.
    failed,
  };
  Found found = Found::read;
  std::uint64_t page_bytes = 0;
  Duration took{};
};

/// One spell of work on one chapter.
struct Batch {
  ChapterId chapter = 0;
  std::size_t pages = 0, done = 0, skipped = 0, failed = 0;
  std::uint64_t bytes = 0;
  TimePoint began, ended;
  std::optional<Duration> first_read;
  bool replaced = false;
};

/// What has happened that the caller must act on or report.
struct Notices {
  std::vector<Batch> batches;
  std::vector<PageId> released;    ///< No reader is near: a descriptor held for one can go.
  std::vector<ChapterId> retired;  ///< These ids are no longer valid.
  std::uint64_t wasted_bytes = 0;
};

struct Totals {
  std::uint64_t hits = 0, misses = 0;
  std::uint64_t warmed_bytes = 0, wasted_bytes = 0;
  std::uint64_t unread_bytes = 0;  ///< Warmed, or being warmed, and not yet read: what the budget limits.
  std::size_t kept_files = 0;      ///< Kept pages that are files of their own.
};

/// What is known of every page in the chapters that readers are near. It keeps the books, and decides nothing.
class Ledger {
 public:
  struct Page {
    enum class State { cold, partial, warm, taken, failed };
    State state = State::cold;
    bool is_busy = false;  ///< A read is in flight.
    int waiters = 0;
    std::uint64_t bytes = 0, done = 0;
    std::uint64_t unread = 0;  ///< Its part of `Totals::unread_bytes`.
    Duration touch_took{};
    TimePoint since;  ///< When `state` was last known to be true.
    TimePoint looked_up;
  };
  struct Chapter {
    MountId mount = 0;
    bool is_one_file = false;
    bool is_read_unseen = false;  ///< Somebody reads it without naming pages, so none can be called wasted.
    std::vector<Page> pages;
    std::uint64_t usual_bytes = 0;
    std::set<std::size_t> kept;  ///< Pages that read-ahead has started on, and not yet released.
    std::size_t reads = 0;       ///< In flight.
    std::optional<Batch> batch;
    TimePoint last_wanted;
  };

  [[nodiscard]] ChapterId add(const ChapterShape& shape, TimePoint now);
  /// Releases its pages, and forgets it. It must have no read in flight.
  void retire(ChapterId id);

  [[nodiscard]] std::map<ChapterId, Chapter>& chapters() { return chapters_; }
  [[nodiscard]] const std::map<ChapterId, Chapter>& chapters() const { return chapters_; }
  [[nodiscard]] const Chapter& chapter(ChapterId id) const { return chapters_.at(id); }
  [[nodiscard]] const Page& page(PageId id) const { return chapter(id.chapter).pages[id.page]; }
  /// The page's size, or a guess from its neighbours.
  [[nodiscard]] std::uint64_t expected_bytes(PageId id) const;
  /// What starting `read` would add to the unread bytes.
  [[nodiscard]] std::uint64_t cost(const Read& read) const;

  void started(const Read& read, TimePoint now);
  void finished(const Read& read, const Outcome& outcome, TimePoint now);

  /// A reader has come to the page: a hit if it is warm.
  void count_visit(PageId id);
  /// A reader is reading the page, so read-ahead has no more to do there.
  void take(PageId id, TimePoint now);
  /// Does nothing once the chapter is retired.
  void add_waiters(PageId id, int change);
  /// Gives up a kept page that has no read in flight. What was not read is waste.
  void release(PageId id);
  void close_batch(ChapterId id, bool abandoned);

  [[nodiscard]] const Totals& totals() const { return totals_; }
  [[nodiscard]] Notices take_notices() { return std::exchange(notices_, {}); }

 private:
  void set_unread(Page& page, std::uint64_t bytes);
  void checked(Page& page, Outcome::Found found);
  void advanced(Chapter& chapter, const Read& read, const Outcome& outcome);

  ChapterId last_id_ = 0;
  std::map<ChapterId, Chapter> chapters_;
  Totals totals_;
  Notices notices_;
};

}  // namespace pagewarm::plan
