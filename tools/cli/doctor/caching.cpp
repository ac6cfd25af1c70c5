#include "tools/cli/doctor/caching.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <thread>

#include "base/text.h"
#include "base/time.h"
#include "readahead/storage/cache_helper.h"
#include "readahead/storage/inotify.h"
#include "readahead/storage/mapping.h"
#include "readahead/storage/system_storage.h"
#include "tools/cli/doctor/rclone.h"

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

/// Before Linux 6.5 only a mapping tells. It can hang this process, which is why the checks have their own.
storage::Residency residency_of(storage::File& file, const storage::Mount& mount) {
  const storage::Residency residency = file.residency(trial_extent);
  if (residency != storage::Residency::unknown || mount.type == "zfs") return residency;
  const storage::Extent extent{0, std::min(file.attributes().size, trial_bytes)};
  const storage::Mapping mapping(file.descriptor(), extent);
  if (!mapping || !mapping.tells_residency()) return residency;
  return mapping.is_cached(extent) ? storage::Residency::warm : storage::Residency::cold;
}

/// How long one file takes to read: for the first time, fetched again, and from memory.
struct Baseline {
  storage::Mount mount;
  Timing cold, refetched, warm;
  bool stayed_cached = false;  ///< The kernel would not drop it.

  /// Nothing where the kernel does not tell, and the times are too close to. It leaves the file read.
  [[nodiscard]] std::optional<bool> is_cached(storage::File& file) const {
    const storage::Residency residency = residency_of(file, mount);
    const double ms = time_reading(file).value_or(refetched).quickest_ms;
    if (residency != storage::Residency::unknown) return residency == storage::Residency::warm;
    if (refetched.quickest_ms < 3 * warm.quickest_ms) return std::nullopt;
    return ms < std::sqrt(refetched.quickest_ms * warm.quickest_ms);
  }
};

Result<Baseline> take_baseline(storage::File& file, const storage::Mount& mount) {
  Baseline baseline{mount};
  for (Timing* timing : {&baseline.cold, &baseline.refetched, &baseline.warm}) {
    if (timing != &baseline.warm) file.evict(trial_extent);
    if (timing == &baseline.cold) baseline.stayed_cached = residency_of(file, mount) == storage::Residency::warm;
    const Result<Timing> taken = time_reading(file);
    if (!taken) return fail(taken.error());
    *timing = *taken;
  }
  return baseline;
}

bool is_smb(const storage::Mount& mount) { return mount.type == "cifs" || mount.type == "smb3"; }

std::string fix_for(const storage::Mount& mount) {
  return mount.retention() == storage::Retention::kept ? "" : way_to_keep_cache(mount);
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

Finding dropped_finding(const Baseline& baseline, std::string_view what) {
  const storage::Mount& mount = baseline.mount;
  if (mount.is_fuse() && (baseline.refetched.ms < std::max(5.0, baseline.cold.ms / 4) || has_rclone_cache(mount))) {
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

/// One file, as pagewarmd and as another program reach it. With one storage the two would share an open file.
class Trial {
 public:
  Trial(const std::string& folder, storage::Path file)
      : warmer_({.folders = {folder}}), neighbour_({.folders = {folder}}), file_(std::move(file)) {}

  void run(const storage::Mount& mount, const Say& say) {
    Result<FilePtr> opened = warmer_.open(file_);
    const Result<Baseline> baseline = opened ? take_baseline(**opened, mount) : fail(opened.error());
    if (!baseline) return say({Level::problem, "speed", baseline.error().message});
    baseline_ = *baseline;
    say(speed_finding(baseline_, file_, (*opened)->attributes().size));
    if (mount.type == "zfs" || !storage::Mapping((*opened)->descriptor(), {0, 1}).tells_residency()) {
      say(blind_finding(mount.point, mount.type, fmt::format("uid {}", geteuid())));
    }
    say(try_warming(std::move(*opened)));
    say(try_holding());
  }

 private:
  /// Some hosts reclaim idle pages at any moment, so a loss has to happen twice.
  std::optional<bool> survives(const std::function<FilePtr()>& reach_file) const {
    const auto once = [&] {
      const FilePtr reached = reach_file();
      return reached ? baseline_.is_cached(*reached) : std::nullopt;
    };
    const std::optional<bool> first = once();
    return first == false ? once() : first;
  }

  FilePtr open_after_close() {
    std::this_thread::sleep_for(time_to_close(baseline_.mount));
    return neighbour_.open(file_).value_or(nullptr);
  }

  Finding try_warming(FilePtr warmed) {
    if (baseline_.mount.retention() == storage::Retention::never || survives([&] { return warmed; }) == false)
      return dropped_finding(baseline_, "this mount caches nothing");
    if (survives([&] { return neighbour_.open(file_).value_or(nullptr); }) == false)
      return dropped_finding(baseline_, "every open drops the file's cache");
    warmed.reset();
    return survival_finding(survives([&] { return open_after_close(); }), baseline_.mount);
  }

  /// Holds the file's start as the deck does, and tells whether that is cached after an open and an eviction.
  Result<std::optional<bool>> outlives_eviction() {
    storage::CacheHelper helper(warmer_);
    storage::InodePins pins;
    storage::HeldPages pages;
    Result<FilePtr> file = warmer_.open(file_);
    Result<> held = file ? (*file)->warm(trial_extent) : fail(file.error());
    if (held) held = helper.hold(**file, trial_extent, pages);
    if (!held) return fail(held.error());
    const std::shared_ptr<void> pin = pins.pin((*file)->descriptor(), baseline_.mount);
    file->reset();
    return is_cached_after_eviction(open_after_close());
  }

  [[nodiscard]] std::optional<bool> is_cached_after_eviction(const FilePtr& file) const {
    if (!file) return std::nullopt;
    file->evict(trial_extent);
    return baseline_.is_cached(*file);
  }

  Finding try_holding() {
    const storage::Mount& mount = baseline_.mount;
    Result<std::optional<bool>> holds = outlives_eviction();
    if (holds && *holds == false) holds = outlives_eviction();
    if (!holds) {
      return {Level::warning, "hold",
              fmt::format("nothing in {} can be on deck: {}", mount.point, holds.error().message)};
    }
    // That it stayed shows nothing if it also stays once it has been let go.
    if (*holds == false || (*holds && is_cached_after_eviction(neighbour_.open(file_).value_or(nullptr)) == false))
      return hold_finding(mount, **holds);
    return {Level::note, "hold",
            fmt::format("holding could not be tried in {}: {} was not seen to leave memory when told to", mount.point,
                        file_.text())};
  }

  storage::SystemStorage warmer_, neighbour_;
  const storage::Path file_;
  Baseline baseline_;
};

}  // namespace

Finding hold_finding(const storage::Mount& mount, bool holds) {
  if (holds) return {Level::ok, "hold", fmt::format("a page that is held in {} outlives eviction", mount.point)};
  // No option of rclone's keeps the kernel's cache.
  return {Level::warning, "hold",
          fmt::format("{} drops a page that is held, so nothing there can be on deck", mount.point),
          mount.type == "fuse.rclone" ? "" : fix_for(mount)};
}

Finding blind_finding(std::string_view point, std::string_view type, std::string_view who) {
  return {Level::note, "positions",
          fmt::format("the kernel does not tell {} what is cached in {}, so it has to estimate where someone resumes "
                      "in an archive or a video",
                      who, point),
          type == "zfs" ? "" : "if the files belong to another user, run pagewarmd as that one"};
}

void check_caching(const std::string& folder, const storage::Path& file, const storage::Mount& mount, const Say& say) {
  Trial(folder, file).run(mount, say);
}

}  // namespace pagewarm::cli::doctor
