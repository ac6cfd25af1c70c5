#pragma once

#include <functional>
#include <optional>

#include "daemon/api/status.h"
#include "daemon/monitor/requests.h"
#include "daemon/monitor/vitals.h"
#include "trace/events.h"
#include "trace/recorder.h"

namespace pagewarm::monitor {

/// Records a process sample at every interval, for as long as it exists. Loop thread only.
class ProcessSampler {
 public:
  ProcessSampler(loop::Loop& loop, Duration interval, trace::Recorder& recorder, Requests& requests,
                 std::function<api::Status()> status);

  /// The next sample holds the roughest scrolling that any browser has reported since the last.
  void saw_frames(const trace::Frames& frames);

 private:
  void record(const Vitals& vitals);

  trace::Recorder& recorder_;
  Requests& requests_;
  const std::function<api::Status()> status_;
  api::Status before_;
  std::optional<trace::Frames> frames_;
  VitalsMeter meter_;
};

}  // namespace pagewarm::monitor
