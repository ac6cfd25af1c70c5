#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/result.h"
#include "daemon/loop/worker_pool.h"

namespace pagewarm::signin {

/// Work on one file, which requests would like to see done first, but which must not hold them up if its disk hangs.
/// Requests that come during a run share the next one. Loop thread only.
class FileJob {
 public:
  using Outcome = Result<std::string>;
  using Work = std::function<Outcome()>;
  static constexpr Duration patience = 200ms;

  /// `prepare` makes each run's work, and `done` takes its outcome. Both are called on the loop.
  FileJob(loop::WorkerPool& worker, std::function<Work()> prepare, std::function<void(Outcome)> done)
      : worker_(worker), prepare_(std::move(prepare)), done_(std::move(done)) {}

  /// Calls `then` after a run that starts no earlier than now, or once a run has outlasted `patience`.
  void run(std::function<void()> then);

 private:
  using Waiters = std::vector<std::function<void()>>;

  void start();
  void finish(Outcome outcome);
  void missed(const Error& error);

  loop::WorkerPool& worker_;
  std::function<Work()> prepare_;
  std::function<void(Outcome)> done_;
  Waiters for_this_run_, for_next_run_;
  bool is_running_ = false, is_overdue_ = false, is_wanted_ = false;
};

}  // namespace pagewarm::signin
