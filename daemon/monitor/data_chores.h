#pragma once

#include <functional>
#include <list>
#include <optional>

#include "base/result.h"
#include "base/time.h"
#include "daemon/loop/handles.h"
#include "daemon/loop/worker_pool.h"

namespace pagewarm::monitor {

/// Small changes to DATA that a request waits for, in order and off the loop. DATA may be on the NAS, and hang.
/// Loop thread only.
class DataChores {
 public:
  explicit DataChores(loop::Loop& loop, Duration patience = 5s)
      : loop_(loop), patience_(patience), pool_(loop, "data", {.threads = 1, .queue = 16}) {}

  /// Calls `done` once: with the chore's result, or with the reason why there is none yet.
  void run(std::function<Result<>()> chore, std::function<void(const Result<>&)> done);

 private:
  struct Waiter {
    std::function<void(const Result<>&)> done;  ///< Empty once called.
    std::optional<loop::Timer> timer;
  };

  loop::Loop& loop_;
  const Duration patience_;
  std::list<Waiter> waiters_;
  loop::WorkerPool pool_;
};

}  // namespace pagewarm::monitor
