#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/time.h"

namespace pagewarm::monitor {

/// A histogram as Prometheus takes it. The bounds are the same in every daemon, so that theirs can be added up.
struct Buckets {
  /// From a cached page to a disk spinning up. 300 ms is where a load counts as slow.
  static constexpr std::array<Duration, 14> bounds{250us, 1ms,   5ms, 10ms,   25ms, 50ms, 100ms,
                                                   300ms, 500ms, 1s,  2500ms, 5s,   10s,  30s};

  void add(Duration duration) {
    std::size_t bucket = 0;
    while (bucket < bounds.size() && duration > bounds[bucket]) ++bucket;
    ++counts[bucket];
    seconds += to_seconds(duration);
  }

  std::array<std::uint64_t, bounds.size() + 1> counts{};  ///< Not cumulative. The last has no bound.
  double seconds = 0;
};

}  // namespace pagewarm::monitor
