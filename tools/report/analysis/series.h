#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace pagewarm::report {

/// Every kind of value that the report gives percentiles of, but for routes and scraper endpoints.
enum class Series {
  // clang-format off
  access, stat, open, first_read, read_rest, net_wait, upstream, server_total,
  queue, dns, connect, ttfb, download, browser_total,
  turn, turn_preloaded, turn_not_preloaded,
  stall, frame_typical, frame_slow, frame_worst, frames_dropped,
  probe_stat, probe_first, probe_total,
  lag_typical, lag_high, lag_worst, cpu, rss, heap,
  scan_full, scan_check, scan_foreign,
  ahead_first, ahead_batch, neighbour_first, ahead_hit,
  // clang-format on
};

struct SeriesName {
  std::string_view scenario, phase;  ///< A row's key in saved reports: never rename either.
  std::string_view unit = "ms";
  bool evidence = true;
};

/// In the order of `Series`.
inline constexpr auto series_names = std::to_array<SeriesName>({
    {"server", "access"},
    {"server", "stat"},
    {"server", "open"},
    {"server", "firstRead"},
    {"server", "readRest"},
    {"server", "netWait"},
    {"server", "upstream"},
    {"server", "total"},
    {"browser", "queue"},
    {"browser", "dns"},
    {"browser", "connect"},
    {"browser", "ttfb"},
    {"browser", "download"},
    {"browser", "total"},
    {"turns", "wait"},
    {"turns", "preloaded"},
    {"turns", "notPreloaded"},
    {"scrolling", "stall"},
    {"scrolling", "frameP50"},
    {"scrolling", "frameP95"},
    {"scrolling", "frameWorst", "ms", false},
    {"scrolling", "dropped", "frames"},
    {"probe", "stat"},
    {"probe", "firstRead"},
    {"probe", "total"},
    {"loop", "lagP50"},
    {"loop", "lagP99"},
    {"loop", "lagMax", "ms", false},
    {"loop", "cpu", "%", false},
    {"loop", "rss", "MB", false},
    {"loop", "heap", "MB", false},
    {"scans", "full"},
    {"scans", "check"},
    {"scans", "foreign"},
    {"readAhead", "firstRead"},
    {"readAhead", "batch"},
    {"readAhead", "missed"},
    {"readAhead", "hitRate", "%"},
});

static_assert(series_names.size() == static_cast<std::size_t>(Series::ahead_hit) + 1);

}  // namespace pagewarm::report
