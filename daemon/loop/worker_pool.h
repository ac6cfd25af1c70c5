#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/result.h"
#include "base/time.h"
#include "daemon/loop/handles.h"

namespace pagewarm::loop {

/// How long someone waits for a job. A worker cannot be interrupted, so only the waiting ends.
struct Deadline {
  Duration limit{};
  /// Called at most once, on the loop: with `timeout` when the limit has passed, or with `overloaded` if the queue is
  /// full or the daemon is stopping. The error is fit to answer a request with.
  std::function<void(const Error&)> missed;
  bool cancels = false;  ///< Once it is missed, the work does not start and its result is dropped.
};

/// Runs blocking work off the loop. Threads start on demand, leave when idle, and are never joined: one may be stuck
/// in a dead mount for ever. Loop thread only.
class WorkerPool {
 public:
  struct Limits {
    std::size_t threads = 1;
    std::size_t queue = 64;
    Duration idle = 5s;  ///< A thread with nothing to do for this long leaves.
  };
  /// What the jobs wait for, in the words of a missed deadline's error.
  struct Resource {
    std::string_view name, way_out;  ///< Literals.
  };
  struct Load {
    std::size_t running = 0, queued = 0;
    std::size_t stuck = 0;    ///< Jobs that have been running for over `stuck_after`.
    std::size_t refused = 0;  ///< Ever.
    std::size_t threads = 0;
    bool is_moving = false;  ///< A long job has ended lately, so stuck ones may only be waiting their turn.
  };
  static constexpr Duration stuck_after = 10s;
  static constexpr Resource the_storage{"the storage", "check the NAS and its mount, or raise --storage-timeout"};

  /// `name` is the threads' name: up to 15 characters.
  WorkerPool(Loop& loop, std::string name, Limits limits, Resource resource = the_storage);
  WorkerPool(const WorkerPool&) = delete;
  /// Drops queued jobs. Running ones finish, but their `done` is not called.
  ~WorkerPool();

  /// Calls `work()` on a worker, then `done` with its result on the loop. Each is destroyed where it ran, so `work`
  /// must own whatever it uses that may not outlive it. False if the queue is full: then neither runs.
  template <class Work, class Done>
  [[nodiscard]] bool run(Work work, Done done) {
    return submit(std::make_unique<JobOf<Work, Done>>(std::move(work), std::move(done)));
  }

  /// The same, with a deadline, which also hears of a full queue. `done` lives until `work` has ended, so `work` may
  /// use what `done` owns.
  template <class Work, class Done>
  void run(Work work, Done done, Deadline deadline) {
    submit(std::make_unique<JobOf<Work, Done>>(std::move(work), std::move(done)), std::move(deadline));
  }

  /// Ends every wait that has a deadline, because the daemon is stopping.
  void give_up();

  [[nodiscard]] Load load() const;

 private:
  struct Job;
  using Waits = std::multimap<TimePoint, Job*>;

  struct Job {
    virtual ~Job() = default;
    virtual void work() = 0;
    virtual void done() = 0;

    Deadline deadline;
    std::optional<Waits::iterator> wait;     ///< Until it is done or its deadline is missed.
    std::atomic<bool> is_cancelled = false;  ///< All that a worker looks at of these.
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
  void submit(std::unique_ptr<Job> job, Deadline deadline);
  void check_backlog();
  void finish(Job& job);
  void wake_at(TimePoint due);
  void expire();
  void miss_earliest(const Error& error);

  const Resource resource_;
  std::shared_ptr<Shared> shared_;
  Waits waits_;
  TimePoint timer_due_;
  Timer timer_, backlog_timer_;
};

}  // namespace pagewarm::loop
