#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/loop/handles.h"
#include "daemon/loop/storage_pools.h"
#include "readahead/storage/branch_search.h"
#include "readahead/storage/inotify.h"
#include "readahead/storage/system_storage.h"

namespace pagewarm::scan {

/// Keeps a storage's mount table current, and the branches of its unions. The kernel announces mounts, and changes to
/// mergerfs's settings, so nothing is polled. Make it before the loop runs. Loop thread only; no call blocks.
class MountWatch {
 public:
  struct Options {
    std::vector<std::string> union_branches;
    /// Called when `storage.mounts()` has changed. The list is empty if only options have.
    std::function<void(const std::vector<storage::MountChange>&)> changed;
  };

  MountWatch(loop::Loop& loop, loop::StoragePools& pools, storage::SystemStorage& storage, Options options);

  /// Call when a link on the way to a root leads somewhere else.
  void root_moved();
  /// A file of the union at `folder` is on none of its branches: searches again, less often each time that finds none.
  void branch_missing(const storage::Path& folder);

  /// The unions that were there at the start have been searched, or do not answer.
  [[nodiscard]] bool ready() const;

 private:
  /// A mount that is a union, or may be one.
  struct Union {
    storage::MountPoint point;
    std::shared_ptr<storage::BranchSearch> search;
    storage::BranchSearch::Found found;
    std::optional<TimePoint> searching_since;
    bool search_again = false, is_doubted = false;
    TimePoint next_doubt;
    Duration between_doubts{};
  };

  void refresh();
  void compare();
  void search_all();
  void search(const std::shared_ptr<Union>& it);
  void searched(const std::shared_ptr<Union>& it, storage::BranchSearch::Found found);
  void watch_settings();

  loop::Loop& loop_;
  loop::StoragePools& pools_;
  storage::SystemStorage& storage_;
  const Options options_;
  std::vector<storage::MountPoint> points_;   ///< As last reported.
  std::list<std::shared_ptr<Union>> unions_;  ///< Jobs hold theirs weakly.
  mutable bool was_ready_ = false;

  loop::WorkerPool worker_;
  Descriptor table_;
  std::shared_ptr<const storage::Inotify> settings_;  ///< Null until there is a mergerfs.
  std::optional<loop::Poll> table_poll_, settings_poll_;
};

}  // namespace pagewarm::scan
