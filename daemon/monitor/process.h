#pragma once

#include <cstdint>
#include <string>

#include "base/result.h"
#include "base/time.h"

namespace pagewarm::monitor {

/// Each figure fails on its own.
struct ProcessFigures {
  Result<std::uint64_t> resident_bytes, heap_bytes, threads;
};

/// Reads /proc, and takes the allocator's locks: call it on a worker.
[[nodiscard]] ProcessFigures read_process(const std::string& status_file = "/proc/self/status");

/// Used by all threads so far. Never blocks.
[[nodiscard]] Duration cpu_time();

}  // namespace pagewarm::monitor
