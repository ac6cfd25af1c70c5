#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "base/time.h"
#include "daemon/loop/loop.h"

namespace pagewarm::loop {

/// Runs blocking work off the loop. Threads start on demand, leave when idle, and are never joined: one may be stuck
/// in a dead mount for ever. Loop thread only.
class WorkerPool {
 public:
  struct Limits {
    std::size_t threads = 1;
    std::size_t queue = 64;
    Duration idle = 5s;  ///< A thread with nothing to do for this long leaves.
  };
  struct Load {
    std::size_t running = 0, queued = 0;
    std::size_t stuck = 0;    ///< Jobs that have been running for over `stuck_after`.
    std::size_t refused = 0;  ///< Ever.
    std::size_t threads = 0;
  };
  static constexpr Duration stuck_after = 10s;

  /// `name` is the threads' name: up to 15 characters.
  WorkerPool(Loop& loop, std::string name, Limits limits);
  WorkerPool(const WorkerPool&) = delete;
  /// Drops queued jobs. Running ones finish, but their `done` is not called.
  ~WorkerPool();

  /// Calls `work()` on a worker, then `done` with its result on the loop. Each is destroyed where it ran, so `work`
  /// must own whatever it uses that may not outlive it. False if the queue is full: then neither runs.
  template <class Work, class Done>
  [[nodiscard]] bool run(Work work, Done done) {
    return submit(std::make_unique<JobOf<Work, Done>>(std::move(work), std::move(done)));
  }

  [[nodiscard]] Load load() const;

 private:
  struct Job {
    virtual ~Job() = default;
    virtual void work() = 0;
    virtual void done() = 0;
  };

  template <class Work, class Done>
  class JobOf final : public Job {
   public:
    JobOf(Work work, Done done) : work_(std::move(work)), done_(std::move(done)) {}
    void work() override {
      if constexpr (returns_nothing) {
        (*work_)();
      } else {
        result_.emplace((*work_)());
      }
      work_.reset();
    }
    void done() override {
      if constexpr (returns_nothing) {
        done_();
      } else {
        done_(std::move(*result_));
      }
    }

   private:
    using Value = std::invoke_result_t<Work&>;
    static constexpr bool returns_nothing = std::is_void_v<Value>;
    std::optional<Work> work_;
    Done done_;
    std::optional<std::conditional_t<returns_nothing, bool, Value>> result_;
  };

  struct Shared;
  [[nodiscard]] bool submit(std::unique_ptr<Job> job);

  std::shared_ptr<Shared> shared_;
};

}  // namespace pagewarm::loop
