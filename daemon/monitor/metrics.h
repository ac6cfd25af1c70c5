#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "daemon/api/status.h"
#include "daemon/monitor/probe.h"
#include "daemon/monitor/process.h"
#include "daemon/monitor/requests.h"

namespace pagewarm::monitor {

inline constexpr std::string_view metrics_media_type = "text/plain; version=0.0.4; charset=utf-8";

/// The loop's counters at one moment.
struct Readings {
  api::Status status;
  Requests::Totals requests;
  StorageProbe::Totals probes;
  std::uint64_t refused_events = 0;
};

/// Prometheus's text format. Labels are fixed words, so mounts, roots and readers are added up. The names are a
/// promise.
[[nodiscard]] std::string metrics_text(const Readings& readings, const ProcessFigures& process);

}  // namespace pagewarm::monitor
