#pragma once

#include "base/time.h"
#include "daemon/loop/handles.h"

namespace pagewarm::monitor {

/// Logs each step of the calendar clock, since the times in the trace and the log step with it. Timers and durations
/// do not. Loop thread only.
class ClockWatch {
 public:
  explicit ClockWatch(loop::Loop& loop);

 private:
  void look();

  Duration offset_;  ///< Of the calendar from the clock that never steps.
  loop::Timer timer_;
};

}  // namespace pagewarm::monitor
