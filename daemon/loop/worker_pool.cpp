#include "daemon/loop/worker_pool.h"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <list>
#include <system_error>
#include <vector>

namespace pagewarm::loop {

constexpr Duration quick_job = 200us, long_job = 1s;

/// What the pool's threads keep alive after the pool has gone.
struct WorkerPool::Shared : std::enable_shared_from_this<Shared> {
  WorkerPool* pool = nullptr;  ///< Until `closed`.
  std::shared_ptr<Mailbox> mailbox;
  std::string name;
  Limits limits;

  std::mutex mutex;
  /// The latest to fall asleep is woken first. Taking turns would keep every thread of a past outage alive for good.
  std::vector<std::condition_variable*> sleepers;
  std::deque<std::unique_ptr<Job>> queue;
  std::list<TimePoint> running_since;
  TimePoint long_job_ended = TimePoint::min();
  std::size_t threads = 0, refused = 0;
  bool calling = false;  ///< A worker is on its way to the queue.
  bool closed = false;
  bool was_quick = false;  ///< The last job to end never waited for anything.

  /// One worker is called at a time, and calls the next only if work is left, so jobs that block get a thread each.
  /// Quick ones are left to the worker that is there, since waking another costs as much as one of them.
  void call_worker() {
    if (calling || queue.empty() || (was_quick && !running_since.empty())) return;
    if (!sleepers.empty()) {
      calling = true;
      sleepers.back()->notify_one();
    } else if (threads < limits.threads) {
      start_thread();
    }
  }

  /// Null if it has started.
  std::unique_ptr<Job> take_from_queue(const Job& job) {
    const std::lock_guard lock(mutex);
    const auto found = std::ranges::find(queue, &job, &std::unique_ptr<Job>::get);
    if (found == queue.end()) return nullptr;
    std::unique_ptr<Job> taken = std::move(*found);
    queue.erase(found);
    return taken;
  }

  void start_thread() {
    try {
      std::thread([self = shared_from_this()] { self->serve(); }).detach();
      calling = true;
      ++threads;
    } catch (const std::system_error&) {
      ++refused;  // The job waits for a thread that is running already, or for the next submission.
    }
  }

  void serve() {
    pthread_setname_np(pthread_self(), name.c_str());
    std::unique_lock lock(mutex);
    calling = false;
    while (!closed && (!queue.empty() || sleep(lock))) {
      if (!queue.empty()) run_next(lock);
    }
    --threads;
  }

  /// False if there has been nothing to do for a long time.
  bool sleep(std::unique_lock<std::mutex>& lock) {
    std::condition_variable wake;
    sleepers.push_back(&wake);
    const bool woken = wake.wait_for(lock, limits.idle) == std::cv_status::no_timeout;
    std::erase(sleepers, &wake);
    calling = false;
    return woken || !queue.empty();
  }

  void run_next(std::unique_lock<std::mutex>& lock) {
    std::shared_ptr<Job> job = std::move(queue.front());
    queue.pop_front();
    const auto mine = running_since.insert(running_since.end(), Clock::now());
    call_worker();
    lock.unlock();
    if (!job->is_cancelled) job->work();
    mailbox->post([self = shared_from_this(), job = std::move(job)] {
      if (!self->closed) self->pool->finish(*job);  // Only the loop's thread writes `closed`.
    });
    lock.lock();
    const TimePoint now = Clock::now();
    was_quick = now - *mine < quick_job;
    if (now - *mine >= long_job) long_job_ended = now;
    running_since.erase(mine);
  }
};

WorkerPool::WorkerPool(Loop& loop, std::string name, Limits limits, Resource resource)
    : resource_(resource),
      shared_(std::make_shared<Shared>()),
      timer_(loop, [this] { expire(); }),
      backlog_timer_(loop, [this] { check_backlog(); }) {
  shared_->pool = this;
  shared_->mailbox = loop.mailbox();
  shared_->name = std::move(name);
  shared_->limits = limits;
}

WorkerPool::~WorkerPool() {
  std::deque<std::unique_ptr<Job>> dropped;
  const std::lock_guard lock(shared_->mutex);
  shared_->closed = true;
  dropped.swap(shared_->queue);
  for (std::condition_variable* sleeper : shared_->sleepers) sleeper->notify_one();
}

bool WorkerPool::submit(std::unique_ptr<Job> job) {
  const std::lock_guard lock(shared_->mutex);
  if (shared_->queue.size() >= shared_->limits.queue) {
    ++shared_->refused;
    return false;
  }
  shared_->queue.push_back(std::move(job));
  shared_->call_worker();
  if (shared_->limits.threads > 1 && !backlog_timer_.is_set()) backlog_timer_.after(1ms);
  return true;
}

// The job that was expected to be quick may be the first to block.
void WorkerPool::check_backlog() {
  const std::lock_guard lock(shared_->mutex);
  const std::list<TimePoint>& running = shared_->running_since;
  if (shared_->queue.empty() || running.size() >= shared_->limits.threads) return;
  if (!running.empty() && Clock::now() - running.back() >= quick_job) shared_->was_quick = false;
  shared_->call_worker();
  backlog_timer_.after(1ms);
}

void WorkerPool::submit(std::unique_ptr<Job> job, Deadline deadline) {
  Job& submitted = *job;  // Only the loop destroys it, so it outlasts this call.
  if (!submit(std::move(job))) {
    return deadline.missed(
        {Fault::overloaded, fmt::format("too many requests are waiting for {}; try again later", resource_.name)});
  }
  const TimePoint due = Clock::now() + deadline.limit;
  submitted.deadline = std::move(deadline);
  submitted.wait = waits_.emplace_hint(waits_.end(), due, &submitted);
  if (!timer_.is_set() || due < timer_due_) wake_at(due);
}

void WorkerPool::finish(Job& job) {
  if (job.wait) waits_.erase(*job.wait);
  if (waits_.empty()) timer_.cancel();
  if (!job.is_cancelled) job.done();
}

void WorkerPool::wake_at(TimePoint due) {
  timer_due_ = due;
  timer_.after(due - Clock::now());
}

void WorkerPool::expire() {
  const TimePoint now = Clock::now();
  // The whole process has been paused, so its workers get a moment before their disk is blamed.
  if (now - timer_due_ > 1s) return wake_at(now + 100ms);
  while (!waits_.empty() && waits_.begin()->first <= now) {
    const double limit_s = to_seconds(waits_.begin()->second->deadline.limit);
    miss_earliest({Fault::timeout,
                   fmt::format("{} did not answer within {:g} s: {}", resource_.name, limit_s, resource_.way_out)});
  }
  if (!waits_.empty()) wake_at(waits_.begin()->first);
}

void WorkerPool::give_up() {
  while (!waits_.empty()) miss_earliest({Fault::overloaded, "pagewarmd is stopping; try again later"});
}

void WorkerPool::miss_earliest(const Error& error) {
  Job& job = *waits_.extract(waits_.begin()).mapped();
  job.wait.reset();
  job.is_cancelled = job.deadline.cancels;
  // On a dead mount no worker would ever come to drop it.
  const std::unique_ptr<Job> dropped = job.is_cancelled ? shared_->take_from_queue(job) : nullptr;
  job.deadline.missed(error);
}

WorkerPool::Load WorkerPool::load() const {
  const TimePoint long_ago = Clock::now() - stuck_after;
  const std::lock_guard lock(shared_->mutex);
  const auto stuck = std::ranges::count_if(shared_->running_since, [&](TimePoint since) { return since < long_ago; });
  return {shared_->running_since.size(),
          shared_->queue.size(),
          static_cast<std::size_t>(stuck),
          shared_->refused,
          shared_->threads,
          shared_->long_job_ended > long_ago};
}

}  // namespace pagewarm::loop
