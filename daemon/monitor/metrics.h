#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/time.h"
#include "daemon/api/profiler.h"
#include "daemon/api/status.h"
#include "daemon/profiler/process_stats.h"
#include "trace/line.h"
#include "trace/phases.h"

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

struct CacheCounts {
  std::uint64_t warm = 0, cold = 0, unknown = 0;
};

/// What the daemon's own events add up to.
struct Counters {
  /// As a sink of the tracer.
  void take(const trace::Line& line);

  Buckets pages, probes;
  std::array<Buckets, trace::phase_names.size()> phases;
  CacheCounts by_cache;
  std::array<std::uint64_t, 5> by_status_class{};  ///< 1xx to 5xx.
  std::uint64_t aborted = 0, bytes = 0, probe_errors = 0;
};

inline constexpr std::string_view metrics_media_type = "text/plain; version=0.0.4; charset=utf-8";

/// The loop's counters at one moment.
struct Readings {
  api::Status status;
  Counters counters;
  std::uint64_t refused_events = 0;
};

/// Prometheus's text format. Labels are fixed words, so mounts, roots and readers are added up. The names are a
/// promise.
[[nodiscard]] std::string metrics_text(const Readings& readings, const profiler::ProcessFigures& process);

struct KernelFiles {
  std::string process_status = "/proc/self/status";
  std::string uprobes = "/sys/bus/event_source/devices/uprobe";
};

/// What this kernel, mount and build can measure. The mount is judged by the pages served so far, so the library is
/// not touched, and no reason names a part of it. Reads /proc: call it on a worker.
[[nodiscard]] api::Capabilities find_capabilities(const api::Status& status, CacheCounts cache, bool probes_are_set,
                                                  const KernelFiles& files = {});

}  // namespace pagewarm::monitor
