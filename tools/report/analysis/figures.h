#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "tools/report/analysis/distribution.h"
#include "tools/report/analysis/moment.h"
#include "tools/report/analysis/series.h"

namespace pagewarm::report {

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

/// Remembers the paths behind the longest times, since moments carry only a hash.
class SlowPaths {
 public:
  void offer(float ms, PathHash hash, std::string_view path);
  void merge(const SlowPaths& other);
  /// Empty if it was not kept.
  [[nodiscard]] std::string_view find(PathHash hash) const;

 private:
  std::map<std::pair<float, PathHash>, std::string> paths_;
  float least_ms_ = 0;
};

enum class Total {
  hits,
  misses,
  warmed_files,
  warmed_bytes,
  wasted_bytes,
  replaced,
  cached_images,
  unknown_lines,
  incomplete_lines,
  dropped_lines
};

/// Everything that can be learnt from lines one at a time. Each thread fills its own, and they are merged.
struct Figures {
  std::array<Distribution, series_names.size()> series;
  std::array<std::uint64_t, static_cast<std::size_t>(Total::dropped_lines) + 1> totals{};
  Calls routes, scrapers;
  SlowPaths slow_paths;
  std::uint64_t lines_in_period = 0;
  std::int64_t first_t = std::numeric_limits<std::int64_t>::max(), last_t = 0;

  Distribution& operator[](Series which) { return series[static_cast<std::size_t>(which)]; }
  const Distribution& operator[](Series which) const { return series[static_cast<std::size_t>(which)]; }
  std::uint64_t& operator[](Total which) { return totals[static_cast<std::size_t>(which)]; }
  std::uint64_t operator[](Total which) const { return totals[static_cast<std::size_t>(which)]; }

  void merge(const Figures& other);
};

}  // namespace pagewarm::report
