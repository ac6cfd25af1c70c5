#include "daemon/profiler/profiler.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <utility>

#include "base/descriptor.h"
#include "base/escape.h"
#include "base/small_file.h"
#include "base/text.h"
#include "trace/measure.h"

namespace pagewarm::profiler {
namespace {

Result<> check_session(const api::SessionOptions& options) {
  struct Range {
    const char* name;
    std::int64_t value, min, max;
  };
  for (const auto& [name, value, min, max] :
       {Range{"intervalMs", options.interval_ms, ProcessMeter::tick / 1ms, 3'600'000},
        Range{"spans", options.spans, 1, 100'000}, Range{"markers", options.markers, 1, 10'000},
        Range{"process", options.process, 1, 10'000}}) {
    if (value < min || value > max) {
      return fail(Fault::invalid, fmt::format("{} must be from {} to {}", name, min, max));
    }
  }
  return {};
}

std::string mode_file_in(const std::string& data) { return data + "/profiler-mode"; }

}  // namespace

Profiler::Profiler(loop::Loop& loop, trace::Recorder& recorder, std::function<api::Status()> status, api::Mode mode)
    : loop_(loop),
      recorder_(recorder),
      status_(std::move(status)),
      mode_(mode),
      log_timer_(loop, [this] { log_new_samples(); }),
      poll_timer_(loop, [this] { apply(); }) {
  apply();
}

Profiler::~Profiler() { trace::direct_points(true, nullptr); }

void Profiler::apply() {
  trace::direct_points(mode_ != api::Mode::off, is_recording() ? &recorder_ : nullptr);
  if (!has_session_ && !is_watched()) {
    sampler_.reset();
  } else if (!sampler_) {
    sampler_.emplace(loop_, std::chrono::milliseconds(options_.interval_ms), recorder_, status_);
  }
  if (mode_ != api::Mode::full) {
    log_timer_.cancel();
  } else if (!log_timer_.is_set()) {
    log_cursor_ = recorder_.cursor();
    log_timer_.every(1s);
  }
}

// From the rings, so that a measure point formats nothing.
void Profiler::log_new_samples() {
  constexpr std::size_t max_lines = 100;
  if (!logger_) logger_ = spdlog::default_logger()->clone("measure");
  logger_->set_level(spdlog::level::debug);
  const trace::Recorder::Page page = recorder_.since(log_cursor_, max_lines);
  log_cursor_ = page.samples.size() < max_lines ? page.cursor : recorder_.cursor();
  for (const api::Sample& sample : samples_in(page).samples) logger_->debug("{}", api::describe(sample));
  if (const std::uint64_t left_out = page.missed + (log_cursor_ - page.cursor); left_out > 0) {
    logger_->debug("{} more samples were not logged", left_out);
  }
}

void Profiler::set_mode(api::Mode mode) {
  mode_ = mode;
  if (mode == api::Mode::off) poll_timer_.cancel();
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
  has_listener_ = watched;
  apply();
}

void Profiler::watch_for(Duration time) {
  poll_timer_.after(time);
  apply();
}

void Profiler::mark(std::string note) {
  recorder_.add(Clock::now(), trace::Marker{{trace::Category::user, "mark"}, std::move(note)});
}

void Profiler::take(const trace::Line& line) {
  if (mode_ != api::Mode::off || is_recording()) fire_points(line);
  if (sampler_) sampler_->take(line);
}

api::ProfilerState Profiler::state() const {
  return {.mode = std::string(api::name_of(mode_)),
          .session = has_session_,
          .recording = is_recording(),
          .options = options_,
          .cursor = recorder_.cursor()};
}

api::Mode read_mode_file(const std::string& data) {
  std::ifstream file(mode_file_in(data));
  if (!file) return api::Mode::signpost;
  std::string start(256, ' ');
  file.read(start.data(), std::ssize(start));
  const std::string_view text = trimmed(std::string_view(start).substr(start.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  const Result<api::Mode> mode = api::parse_mode(trimmed(text.substr(0, text.find('\n'))));
  if (!mode) spdlog::warn("{}: {}. Using signpost.", printable(mode_file_in(data)), mode.error().message);
  return mode.value_or(api::Mode::signpost);
}

Result<> write_mode_file(const std::string& data, api::Mode mode) {
  return replace_file(mode_file_in(data), std::string(api::name_of(mode)) + "\n");
}

}  // namespace pagewarm::profiler
