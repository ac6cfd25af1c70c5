#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "trace/distribution.h"
#include "trace/verdict/record.h"

namespace pagewarm::verdict {

using trace::Distribution;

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
  ahead_lookup, ahead_first, ahead_batch, neighbour_first, neighbour_total, cached, page_hit,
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
    {"readAhead", "lookup"},
    {"readAhead", "firstRead"},
    {"readAhead", "batch"},
    {"readAhead", "missed"},
    {"readAhead", "missedTotal"},
    {"readAhead", "hitRate", "%"},
    {"readAhead", "pageHitRate", "%"},
});

static_assert(series_names.size() == static_cast<std::size_t>(Series::page_hit) + 1);

/// Calls grouped by name: routes, or a scraper's endpoints.
class Calls {
 public:
  /// Later names share one group, so that a crawler's 404s cannot use up memory.
  static constexpr std::size_t max_groups = 400;

  struct Group {
    Distribution ms{512};
    std::uint64_t failed = 0;
  };

  void add(const std::string& name, std::int64_t t, float ms, bool failed);
  void merge(const Calls& other);
  [[nodiscard]] const std::map<std::string, Group>& groups() const { return groups_; }

 private:
  Group& group(std::string name);

  std::map<std::string, Group> groups_;
};

/// Remembers the paths behind the longest times, since records carry only a hash.
class SlowPaths {
 public:
  void offer(float ms, PathHash hash, std::string_view path);
  void merge(const SlowPaths& other);
  /// Empty if it was not kept.
  [[nodiscard]] std::string_view find(PathHash hash) const;

 private:
  std::map<std::pair<float, PathHash>, std::string> paths_;
  float min_ms_ = 0;
};

enum class Total {
  hits,
  misses,
  cached,  ///< Pages found in the cache, whoever put them there.
  uncached,
  warmed_opens,
  saved_ms,
  hidden_wake_ups,
  omitted_loads,
  warmed_files,
  warmed_bytes,
  wasted_bytes,
  replaced,
  cached_images,
  unknown_lines,
  incomplete_lines,
  dropped_lines
};

struct HitRate {
  std::uint64_t hits = 0, pages = 0;
  bool is_estimate = false;  ///< The trace has no `page` lines, so any page found in the cache stands in for a hit.

  [[nodiscard]] double share() const { return static_cast<double>(hits) / static_cast<double>(pages); }
};

/// What the daemon said of a mount. Its text is safe to print.
struct MountState {
  std::int64_t t = 0;
  bool stuck = false;
  std::string advice;  ///< Empty where read-ahead helps.

  auto operator<=>(const MountState&) const = default;
};

/// Everything that can be learnt from lines one at a time. Each thread fills its own, and they are merged.
struct Figures {
  std::array<Distribution, series_names.size()> series;
  std::array<std::uint64_t, static_cast<std::size_t>(Total::dropped_lines) + 1> totals{};
  Calls routes, scrapers;
  SlowPaths slow_paths;
  std::map<std::string, MountState> mounts;  ///< The latest of each, by mount point.
  std::uint64_t lines_in_period = 0;
  std::int64_t first_t = std::numeric_limits<std::int64_t>::max(), last_t = 0;

  Distribution& operator[](Series which) { return series[static_cast<std::size_t>(which)]; }
  const Distribution& operator[](Series which) const { return series[static_cast<std::size_t>(which)]; }
  std::uint64_t& operator[](Total which) { return totals[static_cast<std::size_t>(which)]; }
  std::uint64_t operator[](Total which) const { return totals[static_cast<std::size_t>(which)]; }

  void note(const std::string& point, const MountState& state);
  void merge(const Figures& other);
  /// As the daemon counted it. Nothing if it counted no page, and nothing shows that it read ahead.
  [[nodiscard]] std::optional<HitRate> hit_rate() const;
};

}  // namespace pagewarm::verdict
