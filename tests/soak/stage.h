#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "tests/soak/shelf.h"
#include "tests/support/daemon.h"
#include "tests/support/faults/data_disk.h"
#include "tests/support/faults/shifted_clock.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::soak {

/// A tracing daemon, and all around it that can be made to fail. What goes wrong is reported as a test's failure is.
struct Stage {
  static constexpr support::Knobs healthy{
      .round_trip = 1ms, .seek = 8ms, .spindles = 4, .stall_every = 20, .stall = 200ms, .attributes = 500ms};

  support::DataDisk disk;
  support::SlowNas nas{healthy};
  support::ShiftedClock clock;
  const std::vector<Chapter> chapters = fill_shelf(nas.source());
  support::Daemon daemon{{.library = nas.path(),
                          .flags = {"--trace", "--trace-max-mb", "2", "--probe-seconds", "5", "--scan-interval", "10",
                                    "--storage-timeout", "3"},
                          .variables = clock.variables(),
                          .data = disk.data()}};

  /// Odd from the start of a fault until the daemon has recovered. Only then may a request fail.
  std::atomic<std::uint64_t> act = 0;
};

}  // namespace pagewarm::soak
