#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <unordered_map>

#include "readahead/follow/locator.h"
#include "readahead/follow/starts.h"
#include "readahead/follow/sweeps.h"

namespace pagewarm::engine {

/// Turns the daemon's requests and other programs' file events into accesses, and has read-ahead stand back while
/// anyone waits for the storage.
class Accesses {
 public:
  /// A read that someone is waiting for: a request, or another program's reads of one file from its open to its close.
  struct Demand {
    Path file;
    ChapterPtr chapter;
    DiskPtr disk;
    std::optional<Client> client;  ///< Nothing for a request that is to move no stream.
    TimePoint began, progressed;
    Duration idle{};  ///< For how long the disk had been unused before.
    std::optional<Duration> first_wait, longest_wait;
    bool follows_a_pause = false, is_foreseen = false, was_warm = false;
    bool was_opened = false, has_read = false, is_seen = false;
    std::optional<ReadSlots::DemandId> slot;
    std::optional<std::pair<std::uint64_t, std::size_t>> awaited;  ///< The chapter's version, and the page.
  };
  using RequestId = std::list<Demand>::iterator;

  struct Seen {
    std::uint64_t count = 0;
    Path last;
    TimePoint at;
  };

  Accesses(Env& env, Chapters& chapters, Streams& streams, Scheduler& scheduler, Fetcher& fetcher, Account& account)
      : locator(env, chapters, streams, fetcher, account),
        sweeps(env),
        starts_(env, streams, account),
        env_(env),
        chapters_(chapters),
        streams_(streams),
        scheduler_(scheduler),
        fetcher_(fetcher) {}

  /// A request for a file or page. It waits for the storage from here to `request_got`, and again from `request_waits`.
  [[nodiscard]] RequestId begin_request(const Path& path, std::optional<Client> client);
  void request_waits(RequestId request);
  /// `extent` is of what was asked for.
  void request_got(RequestId request, Extent extent, Timing timing);
  static void request_found_damage(RequestId request);
  void end_request(RequestId request);
  /// A client says that its reader is at this page, or at the start of this chapter.
  void announce(const Client& client, const Path& path);

  /// What other programs do to pages and one-file chapters. An open alone shows no reader: that is what another
  /// daemon's warming looks like.
  void opened(const Path& file);
  void was_read(const Path& file);
  void closed(const Path& file);
  /// True if that is part of a sweep.
  bool listed(const Path& folder);

  /// Ends the bursts that have fallen silent. False once there is none.
  bool end_silent_bursts();
  /// The rest of what time alone changes. False once nothing is left.
  bool tick();

  Locator locator;
  Sweeps sweeps;
  Seen seen;  ///< The pages and one-file chapters that other programs have begun.

 private:
  using Neighbours = std::unordered_map<Path, Demand>;

  [[nodiscard]] Demand begin(const Path& file, std::optional<Client> client);
  void take_slot(Demand& demand);
  void release_slot(Demand& demand);
  void end(Demand& demand);
  void note_activity(const Demand& demand, bool is_new);
  void note_io(const Demand& demand, const Timing& timing);
  [[nodiscard]] bool is_worth_a_lookup(const Demand& demand) const;
  void with_page(const Demand& demand, std::function<void(std::size_t)> then);
  [[nodiscard]] static Duration time_for_a_read(const Demand& demand);
  Neighbours::iterator end_neighbour(Neighbours::iterator at, bool was_closed);

  Starts starts_;
  Env& env_;
  Chapters& chapters_;
  Streams& streams_;
  Scheduler& scheduler_;
  Fetcher& fetcher_;
  std::list<Demand> requests_;
  Neighbours neighbours_;
};

}  // namespace pagewarm::engine
