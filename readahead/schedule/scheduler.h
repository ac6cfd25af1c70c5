#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <unordered_map>

#include "readahead/schedule/fetcher.h"

namespace pagewarm::engine {

/// The pages that a stream wants warm.
struct Window {
  /// What pays for its reads.
  enum class Credit {
    first_loan,  ///< Half of what its disk lends, so that a grid of covers leaves the rest to those who read on.
    loan,
    earned,  ///< A share of the budget.
  };

  ChapterPtr chapter;
  std::size_t page = 0;
  std::size_t held = 0;   ///< Pages from there on that are on deck. The window lies beyond them.
  std::size_t ahead = 0;  ///< Pages. Zero wants nothing at all.
  Duration pace = 300ms;  ///< For each page.
  Credit credit = Credit::first_loan;
  /// While it is, the window is filled. A full one is topped up in bursts, which saves seeks.
  bool is_refilling = true;
  TimePoint moved;         ///< Nothing is read for a window that has not moved for `Policy::linger`.
  TimePoint stale_before;  ///< What was last seen cached before this may be gone.
};

/// Chooses each disk's next reads: the windows' pages, soonest needed first, and with nothing else to do the deck's.
/// A window has only its next read in each queue, so a page turn costs one walk of one window however many there are.
class Scheduler {
 public:
  struct Lead {
    std::size_t pages = 0;
    std::uint64_t bytes = 0;
  };

  Scheduler(Env& env, Chapters& chapters, Fetcher& fetcher) : env_(env), chapters_(chapters), fetcher_(fetcher) {}

  /// Call after any change to a window, which must stay where it is until `remove`. Reads in flight finish.
  void update(Window& window);
  void remove(Window& window);
  /// After a lookup of the chapter, or of what follows it.
  void update_all_near(const Chapter& chapter);
  /// Makes the read once its disk has no other, and nobody waits for it.
  void read_when_idle(ReadJob job, Env::Done<ReadResult> done);

  /// Starts the reads that may start now.
  void dispatch();
  /// Lets go of what no window wants, and retries windows that were out of room. False once all is at rest.
  bool sweep();
  [[nodiscard]] bool is_idle() const { return queues_.empty(); }

  /// What is warm ahead of the window's page, without a gap.
  [[nodiscard]] Lead lead_of(const Window& window) const;
  [[nodiscard]] std::size_t queued() const;
  [[nodiscard]] std::size_t share_of_open_files() const {
    return std::max<std::size_t>(env_.limits.open_files / (earners_ + 1), 4);
  }

 private:
  struct Want {
    const ChapterPtr& chapter;
    std::size_t part, distance;
    Duration lead;        ///< How long until the reader needs it.
    std::uint64_t bytes;  ///< Of the window, up to and with it.
  };
  using Queue = std::multimap<Duration, Window*>;
  struct Queues {
    std::array<Queue, lane_count> lanes;
    std::deque<std::pair<ReadJob, Env::Done<ReadResult>>> idle;
  };
  struct Next {
    ChapterPtr chapter;  ///< Null while the window has no read in this lane.
    std::uint64_t version = 0;
    std::size_t part = 0;
    std::uint32_t changes = 0;
    bool is_urgent = false;
    Queue* queue = nullptr;
    Queue::iterator place;
  };
  using Nexts = std::array<Next, lane_count>;

  [[nodiscard]] bool is_active(const Window& window) const { return env_.now() - window.moved < env_.policy.linger; }
  [[nodiscard]] std::uint64_t max_bytes_of(const Window& window) const;
  template <class Visit>
  void walk(const Window& window, bool may_look, Visit visit) const;

  void plan(Window& window, Nexts& nexts);
  static void dequeue(Nexts& nexts);
  [[nodiscard]] bool needs_a_read(Window& window, const Want& want) const;
  [[nodiscard]] bool may_borrow(const Window& window, const Disk& disk) const;
  [[nodiscard]] bool has_room(const Window& window, const Chapter& chapter, std::size_t part) const;
  [[nodiscard]] bool start_one(Disk& disk, Lane lane, const Queue& queue);

  Env& env_;
  Chapters& chapters_;
  Fetcher& fetcher_;
  std::unordered_map<Window*, Nexts> windows_;
  std::map<DiskPtr, Queues> queues_;
  std::size_t earners_ = 0;
};

}  // namespace pagewarm::engine
