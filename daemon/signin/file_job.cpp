#include "daemon/signin/file_job.h"

namespace pagewarm::signin {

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
  worker_.run(prepare_(), std::bind_front(&FileJob::finish, this), {patience, std::bind_front(&FileJob::missed, this)});
}

void FileJob::finish(Outcome outcome) {
  is_running_ = is_overdue_ = false;
  done_(std::move(outcome));
  const Waiters waiters = std::exchange(for_this_run_, {});
  if (is_wanted_) start();
  for (const auto& then : waiters) then();
}

void FileJob::missed(const Error& error) {
  if (error.fault != Fault::timeout) return finish(fail(error));
  is_overdue_ = true;
  for (const auto& then : std::exchange(for_this_run_, {})) then();
  for (const auto& then : std::exchange(for_next_run_, {})) then();
}

}  // namespace pagewarm::signin
