#include "trace/verdict/figures.h"

#include <algorithm>
#include <iterator>

#include "base/escape.h"

namespace pagewarm::verdict {
namespace {

/// Far more than are listed, since some of these times belong to lines that turn out not to be loads.
constexpr std::size_t max_slow_paths = 512;
constexpr std::size_t max_path_bytes = 1024;

}  // namespace

Calls::Group& Calls::group(std::string name) {
  const bool full = groups_.size() >= max_groups && !groups_.contains(name);
  return groups_[full ? "(other)" : std::move(name)];
}

void Calls::add(const std::string& name, std::int64_t t, float ms, bool failed) {
  // A name that was cut short may end in half a character, and two such must not become one key later.
  const auto known = groups_.find(name);
  Group& calls = known != groups_.end() ? known->second : group(valid_utf8(name));
  calls.ms.add(t, ms);
  if (failed) ++calls.failed;
}

void Calls::merge(const Calls& other) {
  for (const auto& [name, theirs] : other.groups_) {
    Group& ours = group(name);
    ours.ms.merge(theirs.ms);
    ours.failed += theirs.failed;
  }
}

void SlowPaths::offer(float ms, PathHash hash, std::string_view path) {
  if (ms < min_ms_) return;
  paths_.try_emplace({ms, hash}, path.substr(0, max_path_bytes));
  if (paths_.size() <= max_slow_paths) return;
  paths_.erase(paths_.begin());
  min_ms_ = paths_.begin()->first.first;
}

void SlowPaths::merge(const SlowPaths& other) {
  for (const auto& [key, path] : other.paths_) offer(key.first, key.second, path);
}

std::string_view SlowPaths::find(PathHash hash) const {
  const auto found = std::ranges::find(paths_, hash, [](const auto& entry) { return entry.first.second; });
  return found == paths_.end() ? std::string_view() : found->second;
}

void Figures::note(const std::string& point, const MountState& state) {
  constexpr std::size_t max_mounts = 64;
  MountState& latest = mounts[point];
  latest = std::max(latest, state);
  if (mounts.size() > max_mounts) mounts.erase(std::prev(mounts.end()));
}

void Figures::merge(const Figures& other) {
  for (std::size_t i = 0; i < series.size(); ++i) series[i].merge(other.series[i]);
  std::ranges::transform(totals, other.totals, totals.begin(), std::plus{});
  routes.merge(other.routes);
  scrapers.merge(other.scrapers);
  slow_paths.merge(other.slow_paths);
  for (const auto& [point, state] : other.mounts) note(point, state);
  lines_in_period += other.lines_in_period;
  first_t = std::min(first_t, other.first_t);
  last_t = std::max(last_t, other.last_t);
}

std::optional<HitRate> Figures::hit_rate() const {
  const auto& of = *this;
  if (const std::uint64_t pages = of[Total::hits] + of[Total::misses]; pages > 0)
    return HitRate{of[Total::hits], pages};
  const std::uint64_t pages = of[Total::cached] + of[Total::uncached];
  if (pages == 0 || of[Total::warmed_files] + of[Total::warmed_opens] == 0) return std::nullopt;
  return HitRate{of[Total::cached], pages, true};
}

}  // namespace pagewarm::verdict
