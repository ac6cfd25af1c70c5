#pragma once

#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "tests/race/figures.h"
#include "tools/bench/machine.h"

namespace pagewarm::race {

/// One part's progress, and the conditions that it ran under. Any thread.
class Logbook {
 public:
  Logbook(std::string part, std::size_t rounds) : part_(std::move(part)), rounds_(rounds) {}

  /// To stderr.
  void say(std::string_view text) const;
  /// Says what one contender did in a round, counted from 0, and notes the load average.
  void record(std::size_t round, std::string_view result);

  /// The rounds, the load, the machine and the `versions` measured, to go under a table.
  [[nodiscard]] std::string conditions(std::string_view versions) const;

 private:
  std::string part_;
  std::size_t rounds_;
  mutable std::mutex mutex_;
  Samples loads_;
  bench::LoadMeter meter_;
};

}  // namespace pagewarm::race
