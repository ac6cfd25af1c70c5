#include "tools/cli/doctor/caching.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <thread>

#include "base/text.h"
#include "base/time.h"
#include "readahead/storage/mapping.h"
#include "readahead/storage/system_storage.h"

namespace pagewarm::cli::doctor {
namespace {

using FilePtr = std::shared_ptr<storage::File>;

constexpr std::uint64_t trial_bytes = 768 << 10;
constexpr storage::Extent trial_extent{0, trial_bytes};

struct Timing {
  double ms = 0;
  double quickest_ms = INFINITY;  ///< Of three parts. A busy machine can slow any one, and can speed none up.
};

Result<Timing> time_reading(storage::File& file) {
  const auto memory_page = static_cast<std::uint64_t>(getpagesize());
  const std::uint64_t size = std::min(file.attributes().size, trial_bytes);
  const std::uint64_t part = (size / 3 / memory_page + 1) * memory_page;
  Timing timing;
  for (std::uint64_t at = 0; at < size; at += part) {
    const TimePoint began = Clock::now();
    if (const Result<> read = file.warm({at, std::min(part, size - at)}); !read) return fail(read.error());
    const double ms = to_ms(Clock::now() - began);
    timing.ms += ms;
    timing.quickest_ms = std::min(timing.quickest_ms, ms);
  }
  return timing;
}

/// How long one file takes to read: for the first time, fetched again, and from memory.
struct Baseline {
  Timing cold, refetched, warm;
  bool stayed_cached = false;  ///< The kernel would not drop it.

  /// Nothing where the kernel does not tell, and the times are too close to. It leaves the file read.
  [[nodiscard]] std::optional<bool> is_cached(storage::File& file) const {
    const storage::Residency residency = file.residency(trial_extent);
    const double ms = time_reading(file).value_or(refetched).quickest_ms;
    if (residency != storage::Residency::unknown) return residency == storage::Residency::warm;
    if (refetched.quickest_ms < 3 * warm.quickest_ms) return std::nullopt;
    return ms < std::sqrt(refetched.quickest_ms * warm.quickest_ms);
  }
};

Result<Baseline> take_baseline(storage::File& file) {
  Baseline baseline;
  for (Timing* timing : {&baseline.cold, &baseline.refetched, &baseline.warm}) {
    if (timing != &baseline.warm) file.evict(trial_extent);
    if (timing == &baseline.cold) baseline.stayed_cached = file.residency(trial_extent) == storage::Residency::warm;
    const Result<Timing> taken = time_reading(file);
    if (!taken) return fail(taken.error());
    *timing = *taken;
  }
  return baseline;
}

bool is_smb(const storage::Mount& mount) { return mount.type == "cifs" || mount.type == "smb3"; }

std::string fix_for(const storage::Mount& mount) {
  return mount.retention() == storage::Retention::kept ? "" : std::string(mount.way_to_keep_cache());
}

/// SMB's client keeps a closed file open for a while, in case it is wanted again.
Duration time_to_close(const storage::Mount& mount) {
  constexpr std::string_view name = "closetimeo=";
  for (const std::string_view option : split(mount.options, ',')) {
    if (!option.starts_with(name)) continue;
    return std::chrono::seconds(std::min(parse_number<int>(option.substr(name.size())).value_or(1), 5)) + 1s;
  }
  return is_smb(mount) ? 2s : 0s;
}

Finding speed_finding(const Baseline& baseline, const storage::Path& path, std::uint64_t size) {
  if (baseline.stayed_cached) {
    return {Level::note, "speed",
            fmt::format("{} could not be made cold: it is in use, or has just been written", path.text())};
  }
  const bool quick = baseline.cold.ms < 5;
  return {quick ? Level::note : Level::ok, "speed",
          fmt::format("{:.1f} ms cold and {:.1f} ms warm, for {} of {}{}", baseline.cold.ms, baseline.warm.ms,
                      human_bytes(std::min(size, trial_bytes)), path.text(),
                      quick ? ": this read was quick without read-ahead" : "")};
}

Finding dropped_finding(const Baseline& baseline, const storage::Mount& mount, std::string_view what) {
  if (mount.is_fuse() && baseline.refetched.ms < std::max(5.0, baseline.cold.ms / 4)) {
    return {Level::note, "cache",
            fmt::format("{}, but the layer below answers again in {:.1f} ms, so warming may help. pagewarmd finds out "
                        "from your service's own reads",
                        what, baseline.refetched.ms)};
  }
  return {Level::problem, "cache", fmt::format("{}, so warming cannot help another program", what), fix_for(mount)};
}

Finding survival_finding(std::optional<bool> survives_close, const storage::Mount& mount) {
  if (!survives_close) {
    return {Level::note, "cache",
            "the kernel does not say what is cached, and cold and warm reads are too alike to tell"};
  }
  if (*survives_close)
    return {Level::ok, "cache", "a warmed file stays cached when it is opened again, and when closed"};
  return {Level::warning, "cache",
          "a file's cache survives another open but not the last close, so pagewarmd holds warmed files open, which "
          "blocks renaming their folders, and can keep nothing on deck",
          fix_for(mount)};
}

}  // namespace

Finding blind_finding(std::string_view point, std::string_view type, std::string_view who) {
  return {Level::note, "positions",
          fmt::format("the kernel does not tell {} what is cached in {}, so it has to estimate where someone resumes "
                      "in an archive or a video",
                      who, point),
          type == "zfs" ? "" : "if the files belong to another user, run pagewarmd as that one"};
}

void check_caching(const std::string& folder, const storage::Path& file, const storage::Mount& mount, const Say& say) {
  // One storage would share its open file.
  storage::SystemStorage warmer({.folders = {folder}}), neighbour({.folders = {folder}});
  Result<FilePtr> held = warmer.open(file);
  const Result<Baseline> baseline = held ? take_baseline(**held) : fail(held.error());
  if (!baseline) return say({Level::problem, "speed", baseline.error().message});
  say(speed_finding(*baseline, file, (*held)->attributes().size));
  if (mount.type == "zfs" || !storage::Mapping((*held)->descriptor(), {0, 1}).tells_residency()) {
    say(blind_finding(mount.point, mount.type, fmt::format("uid {}", geteuid())));
  }

  // Some hosts reclaim idle pages at any moment, so a loss has to happen twice.
  const auto survives = [&](const auto& reach_file) {
    const auto once = [&] {
      const FilePtr reached = reach_file();
      return reached ? baseline->is_cached(*reached) : std::nullopt;
    };
    const std::optional<bool> first = once();
    return first == false ? once() : first;
  };
  if (mount.retention() == storage::Retention::never || survives([&] { return *held; }) == false) {
    return say(dropped_finding(*baseline, mount, "this mount caches nothing"));
  }
  if (survives([&] { return neighbour.open(file).value_or(nullptr); }) == false) {
    return say(dropped_finding(*baseline, mount, "every open drops the file's cache"));
  }
  held->reset();
  const auto reopen = [&] {
    std::this_thread::sleep_for(time_to_close(mount));
    return neighbour.open(file).value_or(nullptr);
  };
  say(survival_finding(survives(reopen), mount));
}

}  // namespace pagewarm::cli::doctor
