#include "daemon/monitor/clock_watch.h"

#include <spdlog/spdlog.h>

#include <cmath>
#include <utility>

namespace pagewarm::monitor {
namespace {

/// Well above what slewing adds between two looks, or a pause between reading the two clocks.
constexpr double least_step_s = 5;

Duration calendar_offset() {
  return std::chrono::system_clock::now().time_since_epoch() - Clock::now().time_since_epoch();
}

}  // namespace

ClockWatch::ClockWatch(loop::Loop& loop) : offset_(calendar_offset()), timer_(loop, [this] { look(); }) {
  timer_.every(1s);
}

void ClockWatch::look() {
  const Duration before = std::exchange(offset_, calendar_offset());
  const double step_s = to_seconds(offset_ - before);
  if (std::abs(step_s) < least_step_s) return;
  spdlog::info("the clock has jumped {} by {:.0f} s; times in the trace follow it, and durations are not affected",
               step_s > 0 ? "forward" : "back", std::abs(step_s));
}

}  // namespace pagewarm::monitor
