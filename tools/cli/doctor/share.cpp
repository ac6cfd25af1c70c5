#include "tools/cli/doctor/share.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/text.h"
#include "readahead/storage/inotify.h"
#include "readahead/storage/system_storage.h"
#include "tools/cli/doctor/caching.h"
#include "tools/cli/doctor/walk.h"
#include "tools/terminal/shell_word.h"

namespace pagewarm::cli::doctor {
namespace {

/// A file on the top's own mount: one of a page's size, or else the largest of the first few.
std::optional<storage::Path> find_sample(storage::SystemStorage& storage) {
  constexpr std::uint64_t enough_bytes = 64 << 10;
  constexpr int max_tries = 20;
  std::optional<storage::Path> best;
  std::uint64_t best_size = 0;
  int tries = 0;
  const auto is_done = [&] { return best_size >= enough_bytes || tries >= max_tries; };
  walk(storage, Order::random, 10s, [&](const storage::Path& folder, const std::vector<storage::Entry>& entries) {
    if (storage.mount_at(folder)->id != storage.mount_at({})->id) return true;
    for (const storage::Entry& entry : entries) {
      if (is_done() || entry.type != storage::Type::file || !is_readable_name(entry.name)) continue;
      const std::uint64_t size = storage.stat(folder.child(entry.name)).value_or(storage::Attributes{}).size;
      tries += size > 0 ? 1 : 0;
      if (size > best_size) std::tie(best, best_size) = std::pair(folder.child(entry.name), size);
    }
    return !is_done();
  });
  return best;
}

// It only opens the file: a running daemon would take a read for a neighbour's.
Finding events_finding(storage::SystemStorage& storage, const storage::Path& file) {
  const Result<storage::Inotify> inotify = storage::Inotify::create();
  const Result<int> watch = inotify ? inotify->add(*storage.location_of(file.parent())) : fail(inotify.error());
  if (!watch) {
    const bool none_left = inotify && watch.error().fault == Fault::overloaded;
    return {Level::problem, "events", watch.error().message,
            none_left ? storage::read_watch_limit().command_to_fit(0) : ""};
  }
  std::ignore = storage.open(file);
  bool arrived = false;
  inotify->drain([&](const storage::Inotify::Event& event) { arrived |= event.name == file.name(); });
  if (arrived) return {Level::ok, "events", "inotify reports the files that programs on this machine open here"};
  return {Level::problem, "events", "inotify reports nothing on this mount, so other programs' reads go unnoticed",
          "run pagewarmd and your service on Linux, on one mount of the share"};
}

Finding mount_finding(const std::string& folder, const storage::Mount& mount) {
  const std::string_view kind = mount.is_remote() ? "a network share"
                                : mount.is_fuse() ? "a FUSE mount"
                                                  : "a local disk";
  return {Level::ok, "library",
          fmt::format("{} is on {}: {} from {}, mounted at {}", folder, kind, mount.type, mount.source, mount.point)};
}

}  // namespace

void check_share(const std::string& folder, bool is_root, const DaemonsBranches& daemons, const Say& say) {
  storage::SystemStorage storage({.folders = {folder}});
  if (const auto entries = storage.list({}); !entries) {
    const bool missing = entries.error().fault == Fault::missing;
    return say({Level::problem, "library", fmt::format("{}: {}", folder, entries.error().message),
                missing ? "check the path, and that the share is mounted: mount -a" : ""});
  }
  // Listing it may have set off the automounter.
  storage.refresh_mounts();
  const storage::Mount mount = *storage.mount_at({});
  const std::optional<storage::Path> sample = find_sample(storage);
  if (!sample && is_root && storage.mounts().size() <= 1) {
    return say({Level::problem, "library",
                fmt::format("no page or archive, video or audio was found in {} ({})", folder, mount.type),
                "check the path, and that the share is mounted: mount -a"});
  }
  say(mount_finding(folder, mount));
  if (const std::optional<Finding> twin = twin_of(mount, everyones_mounts())) say(*twin);
  check_union(storage, daemons, say);
  if (!sample) return;

  // On a union, it is the disk below that caches the file and reports its reads.
  const std::shared_ptr<const storage::MountPoint> point = storage.mount_point_of(*sample);
  if (!point) return;
  if (!point->branches.empty()) std::ignore = storage.open(*sample);
  const auto branch = std::ranges::find(point->branches, storage.sightings().of(*sample).branch, &storage::Branch::id);
  const std::string& top = branch != point->branches.end() ? branch->top : folder;
  check_caching(top, *sample, *storage.mount_of(*sample), say);
  storage::SystemStorage disk({.folders = {top}});
  say(events_finding(disk, *sample));
}

std::optional<Finding> twin_of(const storage::Mount& mount, const std::vector<storage::Mount>& others) {
  // "nas:/comics" and "nas:/comics/manga" are the same files.
  const auto overlaps = [](const std::string& a, const std::string& b) {
    return storage::is_within(a, b) || storage::is_within(b, a);
  };
  const auto twin = std::ranges::find_if(others, [&](const storage::Mount& other) {
    return other.is_remote() && other.device != mount.device && overlaps(other.source, mount.source);
  });
  if (!mount.is_remote() || twin == others.end()) return std::nullopt;
  return Finding{Level::warning, "mounts",
                 fmt::format("{} is mounted again at {}, with a cache of its own: a service that reads there is "
                             "neither noticed nor helped",
                             twin->source, twin->point),
                 fmt::format("mount the share once on the host, and bind it wherever it is needed: mount --bind {} {}",
                             terminal::shell_word(mount.point), terminal::shell_word(twin->point))};
}

std::set<std::string> of_every_process(const char* file) {
  std::set<std::string> texts;
  std::error_code error;
  for (std::filesystem::directory_iterator at("/proc", error), end; !error && at != end; at.increment(error)) {
    if (!parse_number<int>(at->path().filename().native())) continue;
    std::ostringstream text;
    text << std::ifstream(at->path() / file).rdbuf();
    texts.insert(text.str());
  }
  return texts;
}

std::vector<storage::Mount> everyones_mounts() {
  std::vector<storage::Mount> all = storage::read_mounts();
  for (const std::string& table : of_every_process("mountinfo")) {
    for (storage::Mount& mount : storage::parse_mountinfo(table)) all.push_back(std::move(mount));
  }
  return all;
}

}  // namespace pagewarm::cli::doctor
