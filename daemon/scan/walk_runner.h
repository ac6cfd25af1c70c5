#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "daemon/loop/handles.h"
#include "daemon/loop/storage_pools.h"
#include "readahead/library/walk.h"

namespace pagewarm::scan {

/// Takes a walk to its end in short jobs, each on the background workers of its folders' mount: a dead share below the
/// root holds up only its own folders. Loop thread only. Destroying it abandons the walk.
class WalkRunner {
 public:
  /// `finished` is called from a later turn of the loop, and may destroy this.
  WalkRunner(loop::Loop& loop, loop::StoragePools& pools, std::shared_ptr<library::Walk> walk,
             const std::vector<storage::Path>& starts, std::function<void()> finished);

  [[nodiscard]] library::Walk::Outcome outcome() const { return walk_->outcome(); }

 private:
  using Steps = std::vector<library::Walk::Step>;
  struct Share {
    Steps pending;  ///< A stack: depth first keeps it short.
    std::size_t jobs = 0;
  };

  void add(Steps steps);
  void advance();
  [[nodiscard]] bool start_job(loop::WorkerPool& pool, Share& share);

  loop::StoragePools& pools_;
  std::shared_ptr<library::Walk> walk_;
  std::function<void()> finished_;
  std::map<loop::WorkerPool*, Share> shares_;
  loop::Timer resume_;
  std::shared_ptr<WalkRunner*> self_ = std::make_shared<WalkRunner*>(this);  ///< Jobs hold it weakly.
};

}  // namespace pagewarm::scan
