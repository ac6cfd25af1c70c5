#include "tests/race/waiting.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <thread>

#include "tools/bench/interrupt.h"

namespace pagewarm::race {

void stop_if_interrupted() {
  if (bench::is_interrupted()) throw std::runtime_error("interrupted");
}

void rest(Duration duration) {
  for (const TimePoint end = Clock::now() + duration; Clock::now() < end;) {
    std::this_thread::sleep_until(std::min<TimePoint>(end, Clock::now() + 250ms));
    stop_if_interrupted();
  }
}

void wait_for(std::string_view what, const std::function<bool()>& condition) {
  for (const TimePoint start = Clock::now(); !condition();) {
    const Duration waited = Clock::now() - start;
    if (waited > 5min) throw std::runtime_error(fmt::format("waited five minutes for {}", what));
    rest(std::max<Duration>(1ms, waited / 50));
  }
}

}  // namespace pagewarm::race
