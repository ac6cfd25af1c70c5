#pragma once

#include <spdlog/fwd.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/result.h"
#include "daemon/profiler/samples.h"

namespace pagewarm::profiler {

/// Decides what the measure points do, from the mode, the session, and whether anyone is watching live. It has timers
/// only while one of those needs them. One to a process; loop thread only.
class Profiler {
 public:
  Profiler(loop::Loop& loop, trace::Recorder& recorder, std::function<api::Status()> status, api::Mode mode);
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
  /// The same for one who polls, and so cannot be seen to leave.
  void watch_for(Duration time);

  void mark(std::string note);
  /// As a sink of the tracer.
  void take(const trace::Line& line);

  [[nodiscard]] api::ProfilerState state() const;
  [[nodiscard]] const trace::Recorder& recorder() const { return recorder_; }

 private:
  [[nodiscard]] bool is_watched() const { return has_listener_ || poll_timer_.is_set(); }
  [[nodiscard]] bool is_recording() const { return has_session_ || is_watched() || mode_ == api::Mode::full; }
  void apply();
  void log_new_samples();

  loop::Loop& loop_;
  trace::Recorder& recorder_;
  const std::function<api::Status()> status_;
  api::Mode mode_;
  api::SessionOptions options_;
  bool has_session_ = false, has_listener_ = false;
  std::optional<ProcessSampler> sampler_;
  std::uint64_t log_cursor_ = 0;
  std::shared_ptr<spdlog::logger> logger_;
  loop::Timer log_timer_, poll_timer_;
};

// DATA/profiler-mode keeps the mode across restarts. Its first line is the mode's name; further lines are for later
// versions, and are ignored. Both calls may block.

/// The default where there is no such file, and with a warning where it makes no sense.
[[nodiscard]] api::Mode read_mode_file(const std::string& data);

/// Replaces the file in one step.
Result<> write_mode_file(const std::string& data, api::Mode mode);

}  // namespace pagewarm::profiler
