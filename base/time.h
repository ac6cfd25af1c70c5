#pragma once

#include <chrono>
#include <cstdint>

namespace pagewarm {

using namespace std::chrono_literals;

/// Intervals are measured on this clock, which never steps. Its zero is a year before the machine started, so that a
/// `TimePoint` that was never set is long ago, even in the first minute after a boot.
struct Clock : std::chrono::steady_clock {
  using time_point = std::chrono::time_point<Clock>;
  static time_point now() noexcept { return time_point(steady_clock::now().time_since_epoch() + 365 * 24h); }
};
using TimePoint = Clock::time_point;
using Duration = Clock::duration;

[[nodiscard]] constexpr double to_ms(Duration duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

[[nodiscard]] constexpr double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

[[nodiscard]] constexpr Duration from_seconds(double seconds) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

[[nodiscard]] constexpr Duration from_ms(double ms) {
  return std::chrono::round<Duration>(std::chrono::duration<double, std::milli>(ms));
}

/// By the wall clock, which may step.
[[nodiscard]] inline std::int64_t epoch_ms_now() { return std::chrono::system_clock::now().time_since_epoch() / 1ms; }

}  // namespace pagewarm
