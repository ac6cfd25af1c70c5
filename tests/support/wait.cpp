#include "tests/support/wait.h"

#include <algorithm>
#include <thread>

namespace pagewarm::support {

bool eventually(const std::function<bool()>& condition, Duration limit) {
  const TimePoint deadline = Clock::now() + limit;
  for (Duration pause = 1ms;; pause = std::min<Duration>(pause * 2, 25ms)) {
    // The clock is read first, so that the condition gets one look after the deadline however long this thread slept.
    const bool last_look = Clock::now() >= deadline;
    if (condition()) return true;
    if (last_look) return false;
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace pagewarm::support
