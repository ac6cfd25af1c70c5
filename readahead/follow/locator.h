#pragma once

#include <cstddef>
#include <map>
#include <unordered_map>
#include <vector>

#include "readahead/follow/sentinels.h"
#include "readahead/follow/streams.h"

namespace pagewarm::engine {

/// Finds where other programs are in a one-file chapter. inotify names only the file, so after each burst of reads its
/// `Sentinels` are inspected.
///
/// Where the kernel shows neither, a burst of reads counts as a page and the position is a guess. If the reader is slow
/// all the same, a few sentinels are read and timed, to find the part of the file that they have been in.
class Locator {
 public:
  Locator(Env& env, Chapters& chapters, Streams& streams, Fetcher& fetcher, Account& account)
      : env_(env), chapters_(chapters), streams_(streams), fetcher_(fetcher), account_(account) {}

  /// What other programs do to it. A burst is their reads since a pause; `wait` is the longest in it, if that is known.
  void opened(const ChapterPtr& chapter);
  void was_read(const ChapterPtr& chapter, bool follows_a_pause, bool may_look_up);
  void burst_ended(const ChapterPtr& chapter, std::optional<Duration> wait);
  void closed(const ChapterPtr& chapter);
  /// We have read from it, so its sentinels need arming again.
  void touched(const Chapter& chapter);
  /// Unmaps it until it is next read. On FUSE and NFS, a deleted file that is still open keeps its folder from going.
  void let_go(const Chapter& chapter);

  /// Starts the inspections that are due.
  void run();
  /// Looks at the films that are open and silent, and lets go of the files that nobody is reading. False once it has
  /// none.
  bool tick();

 private:
  using Sign = Sentinels::Sign;
  struct Burst {
    bool has_news = false;  ///< Since the last inspection began.
    bool is_over = true, is_explained = true;
    bool follows_a_pause = false;  ///< And has not yet counted as a step.
    bool follows_an_open = false;
    bool could_be_missed = false;
    bool is_at_a_place = false;  ///< It was for a held place's own page, so it counts as no step.
    bool is_silent = false;      ///< No event has said that anything was read.
    std::size_t reads = 0;
    std::optional<Duration> wait;
    std::optional<std::size_t> page_in_opening;  ///< It counts as read only if the burst shows no other.
  };
  /// Pages in a row that have been read since the last inspection.
  struct Run {
    std::size_t first = 0, last = 0;
    std::size_t after = 0;  ///< The first page after the last that is known not to have been read.
  };
  struct Watch {
    ChapterPtr chapter;
    Sentinels sentinels;
    Burst burst;
    std::vector<Run> runs;  ///< Of the last inspection that showed any, since the file was opened.
    std::size_t opens = 0, probes = 0;
    DiskPtr mapped_on;  ///< Null while it is not mapped.
    bool is_probing = false;
    /// It was read while the sentinels could not show that, so a player may have filled its buffer from the cache.
    bool has_missed_a_burst = false;
    bool may_be_playing = false;  ///< It has been read, and open ever since.
    TimePoint opened, active, polled;
  };
  using WatchPtr = std::shared_ptr<Watch>;
  struct Rounds {
    TimePoint due = TimePoint::max(), not_before;
    bool is_inspecting = false;
  };

  [[nodiscard]] WatchPtr watch_of(const ChapterPtr& chapter);
  void locate(const WatchPtr& watch, Duration delay);
  void inspect_within(const DiskPtr& disk, Duration delay);
  void inspect(const DiskPtr& disk);
  void interpret(const WatchPtr& watch, const storage::CacheReport& report, bool had_news, bool is_first);
  void follow(Watch& watch, const std::vector<Sign>& signs, bool is_first);
  void guess(const WatchPtr& watch, bool knows_residency);
  void probe(const WatchPtr& watch, std::optional<std::size_t> warmed_page, std::size_t left);
  [[nodiscard]] const Stream* stream_in(const Chapter& chapter) const;
  void access(Watch& watch, std::size_t first, std::size_t last, bool is_seen);

  Env& env_;
  Chapters& chapters_;
  Streams& streams_;
  Fetcher& fetcher_;
  Account& account_;
  std::unordered_map<const Chapter*, WatchPtr> watches_;
  std::map<DiskPtr, Rounds> rounds_;
};

}  // namespace pagewarm::engine
