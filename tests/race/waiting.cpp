#include "tests/race/waiting.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <stdexcept>
#include <thread>
#include <vector>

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

void side_by_side(std::size_t count, const std::function<void(std::size_t)>& job) {
  std::vector<std::future<void>> running;
  for (std::size_t at = 0; at < count; ++at) {
    if (at > 0) rest(1500ms);
    running.push_back(std::async(std::launch::async, job, at));
  }
  for (std::future<void>& each : running) each.get();
}

}  // namespace pagewarm::race
