#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string_view>

#include "base/time.h"
#include "tests/support/slownas/knobs.h"

namespace pagewarm::support {

/// The delays of a NAS: each call blocks for as long as the knobs say. Any thread.
class Disks {
 public:
  void set(const Knobs& knobs);
  [[nodiscard]] Knobs knobs() const;

  /// Rises each time the `stale` knob is turned on. A file opened in an earlier generation is stale.
  [[nodiscard]] unsigned generation() const;

  void wait_out_hang(bool reading);
  /// True for the read that finds them asleep.
  [[nodiscard]] bool wake();
  void stall(std::string_view path) const;
  void seek();
  void transfer(std::size_t bytes);

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Knobs knobs_;
  unsigned generation_ = 0;
  TimePoint last_read_ = Clock::now();
  TimePoint awake_at_;
  TimePoint link_free_at_;
  std::int64_t seeks_issued_ = 0;
  std::int64_t seeks_finished_ = 0;
};

}  // namespace pagewarm::support
