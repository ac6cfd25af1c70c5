#pragma once

#include <functional>
#include <list>
#include <memory>
#include <vector>

#include "daemon/loop/handles.h"
#include "daemon/loop/storage_pools.h"
#include "daemon/scan/scan_width.h"
#include "readahead/library/walk.h"

namespace pagewarm::scan {

/// Takes a walk to its end in short jobs, each on the background workers of its folders' mount: a dead share below the
/// root holds up only its own folders. Loop thread only. Destroying it abandons the walk.
class WalkRunner {
 public:
  struct Listeners {
    /// Gets the folders that have just been visited and hold no others. May be empty.
    std::function<void(const std::vector<storage::Path>&)> leaves;
    /// Called from a later turn of the loop, and may destroy the runner.
    std::function<void()> finished;
  };

  WalkRunner(loop::Loop& loop, loop::StoragePools& pools, const storage::Storage& storage,
             std::shared_ptr<library::Walk> walk, const std::vector<storage::Path>& starts, Listeners listeners);

  /// Waits no longer for the folders on `mount`, where its jobs may be stuck.
  void abandon(const storage::Mount& mount);

  [[nodiscard]] library::Walk::Outcome outcome() const { return walk_->outcome(); }

 private:
  using Steps = std::vector<library::Walk::Step>;
  struct Share {
    storage::Mount mount;
    Steps pending;  ///< A stack: depth first keeps it short.
    std::size_t jobs = 0;
    ScanWidth width;
  };

  void add(Steps steps);
  void advance();
  [[nodiscard]] bool start_job(const std::shared_ptr<Share>& share);

  loop::StoragePools& pools_;
  const storage::Storage& storage_;
  std::shared_ptr<library::Walk> walk_;
  Listeners listeners_;
  std::list<std::shared_ptr<Share>> shares_;  ///< Jobs hold theirs weakly.
  loop::Timer resume_;
};

}  // namespace pagewarm::scan
