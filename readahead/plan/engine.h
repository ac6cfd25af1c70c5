#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>

#include "readahead/plan/deck.h"
#include "readahead/plan/locator.h"
#include "readahead/plan/readers.h"
#include "readahead/plan/scheduler.h"

namespace pagewarm::plan {

/// Decides what to warm and what to hold. It is told of reads, the daemon's own and other programs', and acts through
/// an `Env`: it does no I/O and has no clock or thread. One thread only. docs/architecture.md explains it.
class Engine {
 public:
  /// A read that someone is waiting for: a request, or another program's reads of one file from its open to its close.
  struct Demand {
    storage::Path file;
    ChapterPtr chapter;
    std::optional<Client> client;  ///< Nothing for a request that is to move no reader.
    TimePoint began, progressed;
    Duration idle{};  ///< For how long the storage had been unused before.
    Timing timing;
    std::optional<Duration> first_read;
    bool follows_a_pause = false, is_foreseen = false, was_warm = false;
    bool was_opened = false, has_read = false, is_seen = false;
    std::optional<ReadSlots::DemandId> slot;
    Mount* mount = nullptr;
    std::optional<std::pair<std::uint64_t, std::size_t>> awaited;  ///< The chapter's version, and the page.
  };
  using RequestId = std::list<Demand>::iterator;

  struct Seen {
    std::uint64_t count = 0;
    storage::Path last;
    TimePoint at;
  };

  Engine(Env& env, trace::Tracer& tracer, std::optional<std::size_t> fixed_limit);

  /// A request for a file or page. It waits for the storage from here to `request_got`, and again from `request_waits`.
  [[nodiscard]] RequestId begin_request(const storage::Path& path, std::optional<Client> client);
  void request_waits(RequestId request);
  /// `extent` is of what was asked for.
  void request_got(RequestId request, storage::Extent extent, const Timing& timing);
  void end_request(RequestId request);
  /// A reader is about to be at this page, or at the start of this chapter.
  void announce(const Client& client, const storage::Path& path);

  /// What other programs do to pages and one-file chapters. An open alone proves no reader: that is what another
  /// daemon's warming looks like.
  void opened(const storage::Path& file);
  void was_read(const storage::Path& file);
  void closed(const storage::Path& file);
  /// True if that is part of a sweep.
  bool listed(const storage::Path& folder);
  /// It was written, added, renamed or deleted.
  void changed(const storage::Path& path);
  /// Forgets the readers, and what was known, of the mounts that are no longer as they were.
  void mounts_changed();

  /// Does what is due. Call it when the `Env` has been asked to.
  void run();
  void set_limits(const Scheduler::Limits& limits);

  [[nodiscard]] Chapters& chapters() { return chapters_; }
  [[nodiscard]] Scheduler& scheduler() { return scheduler_; }
  [[nodiscard]] Readers& readers() { return readers_; }
  [[nodiscard]] Deck& deck() { return deck_; }
  /// The pages and one-file chapters that other programs have begun.
  [[nodiscard]] const Seen& seen() const { return seen_; }

 private:
  using Neighbours = std::unordered_map<storage::Path, Demand>;
  /// Video or audio that another program has open. One that sends it with a single call raises no event until the end.
  struct Stream {
    ChapterPtr chapter;
    std::size_t opens = 0, looks = 0;
    TimePoint opened, looked_at;
  };

  [[nodiscard]] Demand begin(const storage::Path& file, std::optional<Client> client);
  void take_slot(Demand& demand);
  void release_slot(Demand& demand);
  void end(Demand& demand);
  void note_io(const Demand& demand, const Timing& timing);
  void with_page(const Demand& demand, std::function<void(std::size_t)> then);
  [[nodiscard]] bool is_worth_a_lookup(const Demand& demand) const;

  void began_reading(Demand& demand);
  void read_on(Demand& demand, bool follows_a_pause);
  [[nodiscard]] static bool is_held_open(const Demand& demand);
  [[nodiscard]] static Duration patience_with(const Demand& demand);
  [[nodiscard]] static Duration time_for_a_read(const Demand& demand);
  [[nodiscard]] bool is_a_pause(const Demand& demand, Duration silence) const;
  void locate(const ChapterPtr& chapter, bool is_back);
  [[nodiscard]] bool look_at(Stream& stream);
  Neighbours::iterator end_neighbour(Neighbours::iterator at, bool was_closed);
  void write_seen_line(const Demand& demand, const Timing& timing);

  void chapter_changed(const ChapterPtr& chapter);
  void keep_time();
  void tick(TimePoint now);

  Env& env_;
  trace::Tracer& tracer_;
  Chapters chapters_;
  Scheduler scheduler_;
  Deck deck_;
  Readers readers_;
  Locator locator_;
  std::list<Demand> requests_;
  Neighbours neighbours_;
  std::unordered_map<storage::Path, Stream> streams_;
  std::set<storage::Path> changed_folders_;
  Seen seen_;
  TimePoint next_tick_ = TimePoint::max(), next_sweep_, last_change_;
};

}  // namespace pagewarm::plan
