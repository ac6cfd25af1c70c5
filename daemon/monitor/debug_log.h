#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "daemon/loop/handles.h"
#include "trace/recorder.h"

namespace spdlog {
class logger;
}

namespace pagewarm::monitor {

/// Copies new samples to the log, at debug level, for as long as it exists. It reads the rings once a second, so a
/// measure point formats nothing. Loop thread only.
class DebugLog {
 public:
  static constexpr std::size_t lines_a_second = 100;

  DebugLog(loop::Loop& loop, const trace::Recorder& recorder);

 private:
  void drain();

  const trace::Recorder& recorder_;
  std::uint64_t cursor_;
  std::shared_ptr<spdlog::logger> logger_;
  loop::Timer timer_;
};

}  // namespace pagewarm::monitor
