#include "daemon/signin/file_job.h"

namespace pagewarm::signin {

FileJob::FileJob(loop::Loop& loop, std::string name, std::function<Work()> prepare, std::function<void(Outcome)> done)
    : prepare_(std::move(prepare)),
      done_(std::move(done)),
      worker_(loop, std::move(name), {.threads = 1, .queue = 2}),
      timer_(loop, [this] { stop_waiting(); }) {}

void FileJob::run(std::function<void()> then) {
  is_wanted_ = true;
  if (is_overdue_) return then();
  for_next_run_.push_back(std::move(then));
  if (!is_running_) start();
}

void FileJob::start() {
  is_running_ = true;
  is_wanted_ = false;
  for_this_run_ = std::exchange(for_next_run_, {});
  timer_.after(patience);
  if (!worker_.run(prepare_(), [this](Outcome outcome) { finish(std::move(outcome)); })) {
    finish(fail(Fault::overloaded, "no thread could be started"));
  }
}

void FileJob::finish(Outcome outcome) {
  timer_.cancel();
  is_running_ = is_overdue_ = false;
  done_(std::move(outcome));
  const Waiters waiters = std::exchange(for_this_run_, {});
  if (is_wanted_) start();
  for (const auto& then : waiters) then();
}

void FileJob::stop_waiting() {
  is_overdue_ = true;
  for (const auto& then : std::exchange(for_this_run_, {})) then();
  for (const auto& then : std::exchange(for_next_run_, {})) then();
}

}  // namespace pagewarm::signin
