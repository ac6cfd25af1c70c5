#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <unordered_map>

#include "readahead/plan/account.h"
#include "readahead/plan/chapter.h"
#include "trace/tracer.h"

namespace pagewarm::plan {

/// The pages that are wanted around one position: a reader's, or a place's on deck.
struct Window {
  /// What pays for its reads.
  enum class Credit {
    first_loan,  ///< The upper half of the mount's allowance, so that a grid of covers leaves the rest to readers.
    loan,        ///< The allowance.
    earned,      ///< A share of the budget.
    deck,        ///< The deck, which also holds the pages.
  };
  static constexpr std::size_t unbounded = std::numeric_limits<std::uint32_t>::max();

  ChapterPtr chapter;
  std::size_t page = 0;
  std::size_t ahead = 0;             ///< Pages. Zero wants nothing at all.
  std::size_t chapters = unbounded;  ///< How many more chapters those may reach into.
  std::size_t behind = 0;
  std::size_t held = 0;  ///< Pages ahead that are held too, though it is not on deck.
  std::uint64_t max_bytes = std::numeric_limits<std::uint64_t>::max();
  std::size_t max_parts = unbounded;
  Duration pace = 300ms;  ///< For each page.
  Credit credit = Credit::first_loan;
  bool wants_headers = false;
  bool was_just_left = false;  ///< By its reader. It has to be filled now, since the disks will soon sleep.
  /// While it is, the window is filled. A full one rests until half has been read, so that the disks can too.
  bool is_refilling = true;
  TimePoint moved;         ///< Nothing is read for a window that has not moved for `Scheduler::linger`.
  TimePoint stale_before;  ///< What was last seen cached before this may be gone.
};

/// Warms what the windows want, soonest needed first. Each window has only its next read in its mount's queue, so a
/// page turn costs one walk of one window however many there are.
class Scheduler {
 public:
  /// After this long without a move, files are closed and nothing more is read.
  static constexpr Duration linger = 50s;
  static constexpr std::uint64_t head_bytes = 32 << 10, chunk_bytes = 256 << 10;

  struct Limits {
    std::uint64_t budget_bytes = 256 << 20;  ///< Warmed and not yet read, beside the deck.
    std::uint64_t deck_bytes = 0;
    bool has_deck = false;
    std::size_t open_files = 512, held_parts = 4096;
    std::optional<double> bytes_per_second;
    std::uint64_t memory_page_bytes = 4096;  ///< The least that the kernel caches: up to 64 KiB on ARM.
  };
  struct Extent {
    std::size_t parts = 0;
    std::uint64_t bytes = 0, held_bytes = 0;
  };

  /// `touched` is called when we have read from a chapter that has sentinels.
  Scheduler(Env& env, Chapters& chapters, trace::Tracer& tracer, Chapters::Listener touched)
      : account(env, tracer), env_(env), chapters_(chapters), touched_(std::move(touched)) {}

  /// Call after any change to a window, which must stay where it is until `remove`. Reads in flight finish.
  void update(Window& window);
  void remove(Window& window);
  /// After a lookup of the chapter, or of what follows it.
  void update_all_near(const Chapter& chapter);

  /// Someone has begun to wait for this page.
  void hurry(const ChapterPtr& chapter, std::size_t page);
  /// Someone has got this page: see `Account::note_use`.
  void use(Chapter& chapter, std::size_t page, Audience audience, const Timing& timing, bool is_a_reader);

  /// Its file has changed.
  void discard(Chapter& chapter, std::size_t index);

  /// Starts the reads that may start now.
  void dispatch();
  /// Lets go of what no window wants, and retries windows that were out of room.
  void sweep();
  [[nodiscard]] bool is_at_rest() const { return !needs_sweep_; }
  [[nodiscard]] bool is_idle() const { return in_queues_ == 0; }

  /// What is warm ahead of the window's page, without a gap.
  [[nodiscard]] Extent lead_of(const Window& window) const;
  /// All that it wants.
  [[nodiscard]] Extent extent_of(const Window& window) const;
  [[nodiscard]] std::size_t queued() const;
  [[nodiscard]] std::uint64_t unread_bytes() const { return unread_bytes_; }
  [[nodiscard]] std::size_t open_files() const { return open_files_; }
  [[nodiscard]] std::size_t share_of_open_files() const {
    return std::max<std::size_t>(limits.open_files / (earners_ + 1), 4);
  }

  Limits limits;
  Account account;

 private:
  struct Want {
    const ChapterPtr& chapter;
    std::size_t part, distance;
    Duration lead;        ///< How long until the reader needs it.
    std::uint64_t bytes;  ///< Of the window, up to and with it.
  };
  struct Entry;
  using Queue = std::multimap<Duration, Entry*>;
  struct Next {
    ChapterPtr chapter;
    std::uint64_t version = 0;
    std::size_t part = 0;
    std::uint32_t changes = 0;
    bool is_urgent = false;
    Queue* queue = nullptr;
    Queue::iterator place;
  };
  struct Entry {
    Window* window = nullptr;
    std::uint64_t id = 0;
    std::array<Next, lane_count> next;
  };
  struct Read;

  [[nodiscard]] bool is_active(const Window& window) const { return env_.now() - window.moved < linger; }
  [[nodiscard]] bool may_hold_more() const { return held_parts_ < limits.held_parts; }
  [[nodiscard]] std::uint64_t max_bytes_of(const Window& window) const;
  template <class Visit>
  void walk(const Window& window, bool may_look, Visit visit) const;

  void plan(Entry& entry);
  void dequeue(Entry& entry);
  [[nodiscard]] bool wants_held(const Window& window, const Want& want) const;
  [[nodiscard]] bool needs_a_read(Window& window, const Want& want) const;
  [[nodiscard]] static bool has_allowance(const Window& window, const Mount& mount);
  [[nodiscard]] bool has_room(const Window& window, const Chapter& chapter, std::size_t index) const;

  [[nodiscard]] bool start_one(Mount& mount, Lane lane, const Queue& queue);
  void start(const Entry* entry, const ChapterPtr& chapter, std::size_t index, bool is_rushed);
  [[nodiscard]] Duration time_to_transfer(std::uint64_t bytes) const;
  void finish(const Read& read, ReadResult result);
  void woke_disks(const Read& read, Duration took);
  void record(const Read& read, ReadResult result, std::uint64_t bytes);
  void note_fetched(const Read& read, const ReadResult& result, std::uint64_t bytes);
  void complete(const ChapterPtr& chapter, std::size_t index, FilePtr file);
  void hold(const ChapterPtr& chapter, std::size_t index, FilePtr file);
  void touch(const ChapterPtr& chapter, std::size_t part);
  void sweep(Chapter& chapter, TimePoint now, Duration grace);

  Env& env_;
  Chapters& chapters_;
  const Chapters::Listener touched_;
  std::unordered_map<const Window*, Entry> entries_;
  std::map<Mount*, std::array<Queue, lane_count>> queues_;
  std::uint64_t last_id_ = 0;
  std::uint64_t unread_bytes_ = 0, bytes_in_flight_ = 0;
  std::size_t in_queues_ = 0, earners_ = 0, open_files_ = 0, held_parts_ = 0;
  TimePoint next_start_;  ///< Under `bytes_per_second`.
  TimePoint last_sweep_;
  bool needs_sweep_ = false;
};

}  // namespace pagewarm::plan
