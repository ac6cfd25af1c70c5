#pragma once

#include <string>

#include "daemon/api/profiler.h"
#include "daemon/api/status.h"
#include "daemon/monitor/requests.h"

namespace pagewarm::monitor {

struct KernelFiles {
  std::string process_status = "/proc/self/status";
  std::string uprobes = "/sys/bus/event_source/devices/uprobe";
};

/// What this kernel, mount and build can measure. The mount is judged by the pages served so far, so the library is
/// not touched, and no reason names a part of it. Reads /proc: call it on a worker.
[[nodiscard]] api::Capabilities find_capabilities(const api::Status& status, CacheCounts cache, bool probes_are_set,
                                                  const KernelFiles& files = {});

}  // namespace pagewarm::monitor
