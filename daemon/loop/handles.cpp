#include "daemon/loop/handles.h"

#include <algorithm>

namespace pagewarm::loop {
namespace {

std::uint64_t whole_ms(Duration duration) {
  return std::chrono::ceil<std::chrono::milliseconds>(std::max(duration, Duration::zero())).count();
}

}  // namespace

Timer::Timer(Loop& loop, std::function<void()> fired) : handle_(std::move(fired)) {
  uv_timer_init(loop.raw(), handle_.raw());
}

void Timer::start(Duration delay, Duration period) {
  const auto fire = [](uv_timer_t* raw) { decltype(handle_)::callback_of(raw)(); };
  uv_timer_start(handle_.raw(), fire, whole_ms(delay), whole_ms(period));
}

void Timer::cancel() { uv_timer_stop(handle_.raw()); }

bool Timer::is_set() const { return uv_is_active(reinterpret_cast<uv_handle_t*>(handle_.raw())) != 0; }

Poll::Poll(Loop& loop, int fd, std::function<void(int)> ready) : handle_(std::move(ready)) {
  uv_poll_init(loop.raw(), handle_.raw(), fd);
}

void Poll::wait_for(int events) {
  if (handle_.raw()->loop == nullptr) return;  // The kernel cannot poll this descriptor.
  uv_poll_start(handle_.raw(), events, [](uv_poll_t* raw, int status, int ready) {
    decltype(handle_)::callback_of(raw)(status < 0 ? UV_READABLE | UV_WRITABLE | UV_DISCONNECT : ready);
  });
}

Signal::Signal(Loop& loop, int number, std::function<void()> caught) : handle_(std::move(caught)) {
  uv_signal_init(loop.raw(), handle_.raw());
  uv_signal_start(handle_.raw(), [](uv_signal_t* raw, int) { decltype(handle_)::callback_of(raw)(); }, number);
}

}  // namespace pagewarm::loop
