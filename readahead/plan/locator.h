#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "readahead/plan/readers.h"

namespace pagewarm::plan {

/// Finds which pages of a one-file chapter other programs have read. inotify names only the file, so each page has a
/// sentinel: one memory page three quarters of the way in, clear of headers and of most of the kernel's read-ahead.
/// A cold sentinel that has become cached was read, and so was a cached one whose referenced flag is set again.
///
/// Where the kernel shows neither, a burst of reads counts as a page and the position is marked as an estimate. If the
/// reader is slow all the same, a few sentinels are read and timed, to find the part of the file that they have been
/// in.
class Locator {
 public:
  Locator(Env& env, Readers& readers, Scheduler& scheduler) : env_(env), readers_(readers), scheduler_(scheduler) {}

  /// The chapter's `burst` has news, or we have touched its sentinels and they need arming again.
  void inspect_within(const ChapterPtr& chapter, Duration delay);
  /// Starts the inspections that are due.
  void run();
  /// Lets go of the files that nobody is reading.
  void tick();
  [[nodiscard]] bool is_at_rest() const;

 private:
  struct Watched {
    std::vector<ChapterPtr> chapters;
    TimePoint due = TimePoint::max(), not_before;
    bool is_inspecting = false;
  };
  struct Asked {
    ChapterPtr chapter;
    std::uint64_t version = 0;
    bool has_news = false, is_first = false;
  };
  /// Pages that were read, next to each other in reading order.
  struct Span {
    std::size_t first = 0, last = 0;
    bool was_cold = false;  ///< At its end.
  };

  void inspect(Mount& mount, Watched& watched);
  [[nodiscard]] std::vector<storage::CacheWatch::Arm> sentinels_to_arm(const Chapter& chapter, std::size_t count) const;
  void interpret(const Asked& asked, const storage::CacheReport& report);
  [[nodiscard]] static std::vector<storage::Residency> pages_read(Chapter& chapter, const storage::CacheReport& report,
                                                                  std::size_t next);
  void follow(const ChapterPtr& chapter, const std::vector<storage::Residency>& read, std::optional<std::size_t> at,
              bool is_first);
  void estimate(const ChapterPtr& chapter, std::optional<std::size_t> at, bool knows_residency);
  void check_warmed(const ChapterPtr& chapter, std::size_t page);
  void probe(const ChapterPtr& chapter, std::size_t left, std::size_t found, bool is_lost);
  void read_sentinel(const ChapterPtr& chapter, std::size_t page, std::function<void(bool)> then);
  void access(const ChapterPtr& chapter, std::size_t first, std::size_t last, bool is_exact);

  Env& env_;
  Readers& readers_;
  Scheduler& scheduler_;
  std::map<Mount*, Watched> mounts_;
};

}  // namespace pagewarm::plan
