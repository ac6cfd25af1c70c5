#include "tools/cli/warm/lasting.h"

#include <algorithm>
#include <map>

#include "readahead/storage/roots.h"

namespace pagewarm::cli::warm {
namespace {

/// Storage that answers this soon needs no cache, and is too quick to time from here.
constexpr Duration quick_anyway = 10ms;
constexpr std::size_t max_refetches = 5;

const api::MountStatus* mount_at(std::string_view location, const std::vector<api::MountStatus>& mounts) {
  const api::MountStatus* deepest = nullptr;
  for (const api::MountStatus& mount : mounts) {
    if (!storage::is_within(location, mount.point)) continue;
    if (deepest == nullptr || mount.point.size() > deepest->point.size()) deepest = &mount;
  }
  return deepest;
}

Duration median_wait(std::vector<Arrival> arrivals) {
  const auto middle = arrivals.begin() + (std::ssize(arrivals) - 1) / 2;
  std::ranges::nth_element(arrivals, middle, {}, &Arrival::first_byte);
  return middle->first_byte;
}

/// It tries the latest, which want of memory cannot have pushed out yet.
bool is_slow_again(client::Client& daemon, const std::vector<Arrival>& arrivals) {
  const Duration cold = median_wait(arrivals);
  if (cold < quick_anyway) return false;
  std::vector<Arrival> again;
  for (const Arrival& arrival : std::span(arrivals).last(std::min(arrivals.size(), max_refetches))) {
    client::Call call = call_to_fetch(*arrival.file);
    call.headers.emplace_back("Range: bytes=0-0");
    const TimePoint asked = Clock::now();
    if (!daemon.call(call)) return false;
    again.push_back({arrival.file, Clock::now() - asked});
  }
  return median_wait(again) > std::max(quick_anyway, cold / 4);
}

}  // namespace

std::vector<std::string> forgetful_mounts(client::Client& daemon, const api::Status& status,
                                          std::span<const Arrival> arrivals) {
  const storage::Roots roots(folders_of(status.roots));
  std::map<const api::MountStatus*, std::vector<Arrival>> by_mount;
  for (const Arrival& arrival : arrivals) {
    const Result<storage::Path> path = storage::Path::parse(arrival.file->path);
    const api::MountStatus* mount = path ? mount_at(roots.given_location(*path).value_or(""), status.storage) : nullptr;
    if (mount != nullptr && mount->retention != "kept") by_mount[mount].push_back(arrival);
  }
  std::vector<std::string> points;
  for (const auto& [mount, its_arrivals] : by_mount) {
    if (mount->retention != "until-open" || is_slow_again(daemon, its_arrivals)) points.push_back(mount->point);
  }
  return points;
}

}  // namespace pagewarm::cli::warm
