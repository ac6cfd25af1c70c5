#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "base/time.h"
#include "readahead/plan/budget.h"
#include "readahead/plan/ledger.h"
#include "readahead/plan/route.h"
#include "readahead/plan/throttle.h"

namespace pagewarm::plan {

using ReaderId = std::uint64_t;

/// Chooses which pages to warm next, for all readers, in the order that they will be needed. Does no I/O and reads no
/// clock. One thread only.
class Scheduler {
 public:
  static constexpr std::uint64_t touch_bytes = 32 << 10, slice_bytes = 256 << 10, rush_bytes = 4 << 20;
  /// Each may hold a descriptor.
  static constexpr std::size_t most_kept_files = 512;

  struct Options {
    std::uint64_t budget_bytes = 256 << 20;
    std::optional<std::size_t> fixed_width;
  };
  struct Wait {
    Throttle::Id id = 0;
    MountId mount = 0;
    std::optional<PageId> page;
  };

  explicit Scheduler(Options options) : fixed_width_(options.fixed_width), budget_(options.budget_bytes) {}

  /// The chapter, which has pages, is retired once it has been on nobody's route for a few seconds.
  [[nodiscard]] ChapterId add_chapter(const ChapterShape& shape, TimePoint now) { return ledger_.add(shape, now); }

  /// Drops the reader's waiting pages in favour of those from here on. Reads in flight finish.
  void moved(ReaderId reader, Position position, TimePoint now);
  /// How far to warm for a reader, and which chapter follows its own. Moving to another chapter forgets `next`.
  void aim(ReaderId reader, Reach reach, std::optional<ChapterId> next);
  void left(ReaderId reader) { routes_.erase(reader); }

  /// Somebody is waiting on the mount: read-ahead stands back, and starts nothing on that page.
  [[nodiscard]] Wait wait_began(MountId mount, std::optional<PageId> page, TimePoint now);
  /// The page of a wait that began without one.
  void wait_placed(Wait& wait, PageId page) { ledger_.add_waiters(wait.page.emplace(page), 1); }
  void wait_ended(const Wait& wait);

  /// The reads to start now, most urgent first. Call it after any other change, and often while `is_busy`.
  [[nodiscard]] std::vector<Read> next(TimePoint now);
  void finished(const Read& read, const Outcome& outcome, TimePoint now);
  /// Whether the mere passing of time may change anything.
  [[nodiscard]] bool is_busy() const { return is_busy_; }

  void set_budget(std::uint64_t bytes) { budget_.set_limit(bytes); }
  [[nodiscard]] Notices take_notices() { return ledger_.take_notices(); }

  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  [[nodiscard]] const std::map<ReaderId, Route>& routes() const { return routes_; }
  [[nodiscard]] std::uint64_t budget_bytes() const { return budget_.bytes(); }
  [[nodiscard]] std::size_t queued() const { return queued_; }
  [[nodiscard]] std::size_t in_flight() const { return in_flight_; }
  /// How many pages are opened at once, on the mount that takes most.
  [[nodiscard]] std::size_t width() const;

 private:
  struct Candidate {
    Read read;
    Duration due;
  };

  [[nodiscard]] bool is_foreseen(PageId page) const;
  [[nodiscard]] std::vector<Candidate> candidates(TimePoint now);
  [[nodiscard]] std::optional<Read> step_for(const Want& want, const Route& route, bool refilling) const;
  [[nodiscard]] bool has_room_for(const Read& read, TimePoint now);
  void drop_idlest_reader(TimePoint now);
  void tidy(TimePoint now);
  [[nodiscard]] Throttle& throttle(MountId mount) { return throttles_.try_emplace(mount, fixed_width_).first->second; }

  std::optional<std::size_t> fixed_width_;
  Budget budget_;
  Ledger ledger_;
  std::map<ReaderId, Route> routes_;
  std::map<MountId, Throttle> throttles_;
  std::map<ChapterId, std::size_t> unfinished_;  ///< Wanted pages that are not yet warm, as of the last `next`.
  Throttle::Id last_id_ = 0;
  std::size_t queued_ = 0, in_flight_ = 0;
  bool is_busy_ = false;
};

}  // namespace pagewarm::plan
