#include "daemon/loop/loop.h"

#include <system_error>

namespace pagewarm::loop {

void Mailbox::post(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  if (bell_ == nullptr) return;
  tasks_.push_back(std::move(task));
  if (tasks_.size() == 1) uv_async_send(bell_);
}

void Mailbox::deliver() {
  std::vector<std::function<void()>> tasks;
  {
    const std::lock_guard lock(mutex_);
    tasks.swap(tasks_);
  }
  for (const auto& task : tasks) task();
}

Loop::Loop() {
  if (const int status = uv_loop_init(&loop_); status != 0) {
    throw std::system_error(-status, std::generic_category(), "cannot start the event loop");
  }
  uv_async_init(&loop_, &bell_, [](uv_async_t* bell) { static_cast<Mailbox*>(bell->data)->deliver(); });
  bell_.data = mailbox_.get();
  mailbox_->bell_ = &bell_;
}

Loop::~Loop() {
  std::vector<std::function<void()>> undelivered;
  {
    const std::lock_guard lock(mailbox_->mutex_);
    mailbox_->bell_ = nullptr;
    undelivered.swap(mailbox_->tasks_);
  }
  undelivered.clear();
  uv_close(reinterpret_cast<uv_handle_t*>(&bell_), nullptr);
  uv_run(&loop_, UV_RUN_NOWAIT);  // Frees the handles that have been closed.
  uv_loop_close(&loop_);
}

void Loop::run() { uv_run(&loop_, UV_RUN_DEFAULT); }

void Loop::stop() { uv_stop(&loop_); }

}  // namespace pagewarm::loop
