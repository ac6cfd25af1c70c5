#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/loop/handles.h"
#include "daemon/scan/scanner.h"
#include "daemon/watch/watch_table.h"
#include "readahead/library/index.h"
#include "readahead/library/library.h"

namespace pagewarm::watch {

/// Chooses the folders to watch, and keeps that choice up with the library. When the user's limit has no room for all,
/// series come first, then the newest chapters, and some watches are kept back for where readers turn out to be.
/// Loop thread only.
class Coverage {
 public:
  Coverage(loop::Loop& loop, loop::StoragePools& pools, storage::SystemStorage& storage, library::Library& library,
           scan::Scanner& scanner, std::shared_ptr<const storage::Inotify> inotify);

  /// The folder and its watch. Null for one that is no longer wanted. Valid until the next call that is not this.
  [[nodiscard]] const WatchTable::Watches::value_type* folder_of(int watch, TimePoint now);

  /// Someone has listed `folder`, or is about to read there.
  void want(const storage::Path& folder);
  void appeared(const storage::Path& path, bool is_folder);
  void vanished(const storage::Path& path, bool is_folder);
  /// The same for a folder on one branch of a union. While the union has it anyway, no other disk is touched.
  void appeared_on(storage::BranchId branch, const storage::Path& folder);
  void vanished_from(storage::BranchId branch, const storage::Path& folder);
  /// Takes every event that makes or removes a folder, in case it is above the library on a branch.
  void check_above(const storage::Inotify::Event& event);
  void watch_ended(int watch);
  void unmounted(int watch);
  void mount_changed(const storage::MountChange& change);
  void events_lost();

  /// The first scan's folders have their watches.
  [[nodiscard]] bool ready() const;
  [[nodiscard]] std::size_t watches() const { return table_.in_force(); }
  /// Says what to raise, if the limit leaves folders out.
  [[nodiscard]] std::optional<std::string> problem() const;

 private:
  /// Folders by `storage::hash_of`, since copies of all their paths would take megabytes.
  using Hashes = std::vector<std::uint64_t>;
  struct Choice {
    storage::WatchLimit limit;
    std::size_t folders = 0;
    Hashes chosen;                       ///< Sorted.
    std::vector<storage::Path> missing;  ///< Those of them that were not watched, the most useful first.
  };

  [[nodiscard]] static Choice choose(const library::Index& index, Hashes watched, std::size_t left_by_others,
                                     std::size_t watches_each);
  void watch_early(const std::vector<storage::Path>& folders);
  [[nodiscard]] bool can_watch(const storage::Path& folder) const;
  [[nodiscard]] std::size_t watches_for_each_folder() const;
  void choose_soon();
  void choose_now();
  void apply(Choice choice);
  void warn_of_the_limit();
  void return_memory();
  void check_limit();
  void ran_out();
  void make_room();
  [[nodiscard]] std::size_t budget() const { return std::min(limit_.share(), left_by_others_); }

  storage::SystemStorage& storage_;
  library::Library& library_;
  scan::Scanner& scanner_;
  WatchTable table_;
  loop::WorkerPool chooser_;
  loop::Timer choice_timer_, limit_timer_, recovery_timer_;

  storage::WatchLimit limit_;
  std::size_t left_by_others_ = std::numeric_limits<std::size_t>::max();
  std::size_t folders_ = 0, chosen_ = 0;
  std::uint32_t round_ = 0;
  bool choosing_ = false, choose_again_ = false, renew_all_ = false, has_warned_ = false, has_memory_to_return_ = false;
  mutable bool was_ready_ = false;
  TimePoint next_choice_, next_recovery_, filling_until_;
};

}  // namespace pagewarm::watch
