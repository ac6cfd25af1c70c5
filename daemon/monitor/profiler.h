#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/result.h"
#include "daemon/api/profiler.h"
#include "daemon/monitor/debug_log.h"
#include "daemon/monitor/sampler.h"
#include "trace/recorder.h"

namespace pagewarm::monitor {

/// Decides what the measure points do, from the mode, the session, and whether anyone is watching live. It has timers
/// only while one of those needs them. One to a process; loop thread only.
class Profiler {
 public:
  Profiler(loop::Loop& loop, Requests& requests, std::function<api::Status()> status, api::Mode mode);
  Profiler(const Profiler&) = delete;
  ~Profiler();

  void set_mode(api::Mode mode);
  /// Starts afresh, unless a session with the same options is running.
  Result<> start(const api::SessionOptions& options);
  /// What was recorded stays, to be looked at.
  void stop();
  void reset();
  /// While watched, it records as in a session.
  void set_watched(bool watched);

  void mark(std::string note);
  void saw_frames(const trace::Frames& frames);

  [[nodiscard]] api::ProfilerState state() const;
  [[nodiscard]] const trace::Recorder& recorder() const { return recorder_; }

 private:
  [[nodiscard]] bool is_recording() const { return has_session_ || is_watched_ || mode_ == api::Mode::full; }
  void apply();

  loop::Loop& loop_;
  Requests& requests_;
  const std::function<api::Status()> status_;
  api::Mode mode_;
  api::SessionOptions options_;
  bool has_session_ = false, is_watched_ = false;
  trace::Recorder recorder_;
  std::optional<ProcessSampler> sampler_;
  std::optional<DebugLog> debug_log_;
};

}  // namespace pagewarm::monitor
