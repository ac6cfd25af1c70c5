#pragma once

#include <deque>
#include <set>
#include <string>
#include <vector>

#include "readahead/deck/places.h"
#include "readahead/deck/rank.h"
#include "readahead/schedule/scheduler.h"

namespace pagewarm::engine {

/// A cache of starts. It ranks the places, holds the best that fit, and reads only from disks that are awake.
class Deck {
 public:
  Deck(Env& env, Chapters& chapters, Scheduler& scheduler)
      : places(env), env_(env), chapters_(chapters), scheduler_(scheduler) {}

  /// It was written, added or deleted. For a folder, something in or below it was, if `is_within`.
  void changed(const Path& path, bool is_within = false);
  void mounts_changed();
  /// Ranks the places if they have changed, and starts the work that is due. False while it has none to come back for.
  bool tick();

  /// Those that are worth their bytes, the best first.
  [[nodiscard]] const std::vector<EntryPtr>& ranked() const { return ranked_; }
  [[nodiscard]] std::uint64_t held_bytes() const;
  /// What it would take to hold all that is worth it.
  [[nodiscard]] std::uint64_t worthwhile_bytes() const;
  /// Why not all of its start is held, if it is not: `on_its_way` if that is only a matter of time.
  [[nodiscard]] std::optional<std::string> problem_of(const Entry& entry, std::string_view on_its_way) const;

  Places places;

 private:
  /// One place being planned and filled. Each disk has one at a time.
  struct Job {
    EntryPtr entry;
    DiskPtr disk;
    std::size_t tier = 0;
    std::deque<ReadJob> reads;
    std::vector<ChapterPtr> masked;
    std::vector<std::shared_ptr<Hold>> replaced;  ///< They stay until the new start is held.
  };
  using JobPtr = std::shared_ptr<Job>;

  void apply_changes();
  void choose();
  void choose_soon(Entry& changed);
  void evict();
  void list_due();
  void start_jobs();
  [[nodiscard]] bool may_wake(const Entry& entry) const { return env_.now() < entry.may_wake_until; }
  [[nodiscard]] bool is_due(const Entry& entry) const;
  void mask(Job& job);
  void plan(const JobPtr& job);
  void adopt(const JobPtr& job, const StartPtr& start);
  void fill(const JobPtr& job);
  void finish(const JobPtr& job, Result<> outcome);

  Env& env_;
  Chapters& chapters_;
  Scheduler& scheduler_;
  std::vector<Candidate> candidates_;
  std::vector<EntryPtr> ranked_;
  Footprint taken_;  ///< At least all that is held or being filled.
  std::map<DiskPtr, std::deque<EntryPtr>> due_;
  std::map<DiskPtr, Job*> jobs_;
  std::set<std::pair<Path, bool>> changes_;
  TimePoint last_change_, last_choice_;
  std::size_t ranked_since_tick_ = 0;
  bool lacks_descriptors_ = false;
};

}  // namespace pagewarm::engine
