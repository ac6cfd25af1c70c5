#pragma once

#include <cstddef>
#include <vector>

#include "base/time.h"

namespace pagewarm::scan {

/// How many jobs of a scan run at once on one share. More hide more round trips, but where the share queues them they
/// only make its readers wait. So the width grows while a folder takes no longer than it did at the least width, and
/// halves when it does. No I/O or clock.
class ScanWidth {
 public:
  static constexpr std::size_t least = 4, most = 32;

  [[nodiscard]] std::size_t jobs() const { return jobs_; }
  /// A job that began while `jobs()` was `width` has taken this long for each of its folders.
  void finished(std::size_t width, Duration for_each_folder);

 private:
  std::size_t jobs_ = least;
  std::vector<Duration> round_;
  Duration unqueued_{};
  int rounds_to_rest_ = 0;
};

}  // namespace pagewarm::scan
