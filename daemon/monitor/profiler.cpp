#include "daemon/monitor/profiler.h"

#include <fmt/core.h>

#include <utility>

#include "trace/measure.h"

namespace pagewarm::monitor {
namespace {

Result<> check_session(const api::SessionOptions& options) {
  struct Range {
    const char* name;
    std::int64_t value, least, most;
  };
  for (const auto& [name, value, least, most] :
       {Range{"intervalMs", options.interval_ms, VitalsMeter::tick / 1ms, 3'600'000},
        Range{"spans", options.spans, 1, 100'000}, Range{"markers", options.markers, 1, 10'000},
        Range{"process", options.process, 1, 10'000}}) {
    if (value < least || value > most) {
      return fail(Fault::invalid, fmt::format("{} must be from {} to {}", name, least, most));
    }
  }
  return {};
}

}  // namespace

Profiler::Profiler(loop::Loop& loop, Requests& requests, std::function<api::Status()> status, api::Mode mode)
    : loop_(loop), requests_(requests), status_(std::move(status)), mode_(mode) {
  apply();
}

Profiler::~Profiler() { trace::direct_points(true, nullptr); }

void Profiler::apply() {
  trace::direct_points(mode_ != api::Mode::off, is_recording() ? &recorder_ : nullptr);
  if (!has_session_ && !is_watched_) {
    sampler_.reset();
  } else if (!sampler_) {
    sampler_.emplace(loop_, std::chrono::milliseconds(options_.interval_ms), recorder_, requests_, status_);
  }
  if (mode_ != api::Mode::full) {
    debug_log_.reset();
  } else if (!debug_log_) {
    debug_log_.emplace(loop_, recorder_);
  }
}

void Profiler::set_mode(api::Mode mode) {
  mode_ = mode;
  apply();
}

Result<> Profiler::start(const api::SessionOptions& options) {
  if (Result<> checked = check_session(options); !checked) return checked;
  if (has_session_ && options == options_) return {};
  options_ = options;
  has_session_ = true;
  reset();
  return {};
}

void Profiler::stop() {
  has_session_ = false;
  apply();
}

void Profiler::reset() {
  const auto size = [](std::int64_t checked) { return static_cast<std::size_t>(checked); };
  recorder_.reset({size(options_.spans), size(options_.markers), size(options_.process)});
  sampler_.reset();
  apply();
}

void Profiler::set_watched(bool watched) {
  is_watched_ = watched;
  apply();
}

void Profiler::mark(std::string note) {
  recorder_.add(Clock::now(), trace::Marker{{trace::Category::user, "mark"}, std::move(note)});
}

void Profiler::saw_frames(const trace::Frames& frames) {
  if (sampler_) sampler_->saw_frames(frames);
}

api::ProfilerState Profiler::state() const {
  return {.mode = std::string(api::name_of(mode_)),
          .session = has_session_,
          .recording = is_recording(),
          .options = options_,
          .cursor = recorder_.cursor()};
}

}  // namespace pagewarm::monitor
