#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "tests/support/process.h"
#include "tests/support/scratch.h"

namespace pagewarm::support {

/// A calendar clock for the programs that are started with its variables. The machine's own is never touched.
class ShiftedClock {
 public:
  ShiftedClock();
  ~ShiftedClock();

  [[nodiscard]] Variables variables() const;

  void step(std::chrono::seconds by) { *shift_s_ += static_cast<std::int32_t>(by.count()); }
  /// It runs on from there. It may be up to a second past `time`.
  void set(std::chrono::sys_seconds time);

 private:
  Scratch scratch_;
  std::atomic<std::int32_t>* shift_s_;
};

}  // namespace pagewarm::support
