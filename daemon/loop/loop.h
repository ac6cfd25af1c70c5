#pragma once

#include <uv.h>

#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace pagewarm::loop {

/// How other threads reach the loop. It may outlive the loop, as a stuck worker does; what is posted then is dropped.
class Mailbox {
 public:
  /// Runs `task` on the loop's thread, and destroys it there.
  void post(std::function<void()> task);

 private:
  friend class Loop;
  void deliver();

  std::mutex mutex_;
  std::vector<std::function<void()>> tasks_;
  uv_async_t* bell_ = nullptr;
};

/// The event loop. It belongs to the thread that makes it, and must outlive its handles.
class Loop {
 public:
  Loop();
  Loop(const Loop&) = delete;
  ~Loop();

  /// Returns only after `stop`.
  void run();
  void stop();

  [[nodiscard]] uv_loop_t* raw() { return &loop_; }
  [[nodiscard]] const std::shared_ptr<Mailbox>& mailbox() const { return mailbox_; }
  [[nodiscard]] bool on_its_thread() const { return std::this_thread::get_id() == thread_; }

 private:
  uv_loop_t loop_{};
  uv_async_t bell_{};
  std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  std::thread::id thread_ = std::this_thread::get_id();
};

}  // namespace pagewarm::loop
