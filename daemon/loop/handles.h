#pragma once

#include <uv.h>

#include <functional>

#include "base/time.h"
#include "daemon/loop/loop.h"

// libuv's handles as RAII types. Loop thread only. Each may be destroyed from within its own callback.
namespace pagewarm::loop {

/// libuv uses a handle's memory until the turn after it is closed, so that memory, with the callback, is on the heap.
template <class Raw, class Callback>
class Handle {
 public:
  explicit Handle(Callback callback) : state_(new State{{}, std::move(callback)}) { state_->raw.data = state_; }
  Handle(const Handle&) = delete;
  ~Handle() {
    if (state_->raw.loop == nullptr) {
      delete state_;
      return;
    }
    uv_close(reinterpret_cast<uv_handle_t*>(raw()), [](uv_handle_t* raw) { delete static_cast<State*>(raw->data); });
  }

  [[nodiscard]] Raw* raw() const { return &state_->raw; }
  [[nodiscard]] static Callback& callback_of(Raw* raw) { return static_cast<State*>(raw->data)->callback; }

 private:
  struct State {
    Raw raw;
    Callback callback;
  };
  State* state_;
};

class Timer {
 public:
  Timer(Loop& loop, std::function<void()> fired);

  /// Either replaces what was set before. Delays are rounded up to milliseconds.
  void after(Duration delay) { start(delay, {}); }
  void every(Duration period) { start(period, period); }
  void cancel();
  [[nodiscard]] bool is_set() const;

 private:
  void start(Duration delay, Duration period);

  Handle<uv_timer_t, std::function<void()>> handle_;
};

/// Watches a descriptor, which must stay open until this is destroyed.
class Poll {
 public:
  /// `ready` gets the UV_READABLE, UV_WRITABLE, UV_DISCONNECT and UV_PRIORITIZED bits. After an error on the
  /// descriptor it gets the first three, once, so that the next read or write finds the cause.
  Poll(Loop& loop, int fd, std::function<void(int events)> ready);

  /// 0 stops watching.
  void wait_for(int events);

 private:
  Handle<uv_poll_t, std::function<void(int)>> handle_;
};

class Signal {
 public:
  Signal(Loop& loop, int number, std::function<void()> caught);

 private:
  Handle<uv_signal_t, std::function<void()>> handle_;
};

}  // namespace pagewarm::loop
