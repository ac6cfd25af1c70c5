#include "tools/cli/doctor/unions.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "base/text.h"
#include "readahead/storage/branch_search.h"
#include "readahead/storage/denial.h"
#include "readahead/storage/mergerfs.h"
#include "tools/cli/doctor/walk.h"
#include "tools/terminal/shell_word.h"

namespace pagewarm::cli::doctor {
namespace {

constexpr std::string_view loss = "positions there are estimates, and nothing can be held";

std::vector<std::string> named_branches(const DaemonsBranches& daemons) {
  std::vector<std::string> named = daemons.value_or(std::vector<std::string>());
  const char* setting = std::getenv("UNION_BRANCHES");
  for (const std::string_view folder : split(trimmed(setting != nullptr ? setting : ""), ':')) {
    if (folder.starts_with('/')) named.emplace_back(folder);
  }
  return named;
}

std::string way_to_reach(const storage::Mount& mount, const std::vector<std::string>& names) {
  if (mount.type == "fuse.shfs") return "add to the container: -v /mnt:/mnt:ro,rslave";
  if (names.empty()) {
    return "name the folders that it joins, as in UNION_BRANCHES='/mnt/disk*'. A container also needs each of them, as "
           "in -v /mnt/disk1:/mnt/disk1:ro";
  }
  std::string volumes;
  for (const std::string& name : names) {
    if (access(name.c_str(), X_OK) != 0 && errno == EACCES) {
      return fmt::format("run as a user or in a group that may read {} ({})", name, storage::explain_denial(name));
    }
    volumes += " -v " + terminal::shell_word(fmt::format("{0}:{0}:ro", name));
  }
  return "add to the container:" + volumes;
}

/// One of the first few files that is on none of the branches.
std::optional<storage::Path> find_stray(storage::SystemStorage& storage) {
  constexpr int max_tries = 50;
  std::optional<storage::Path> stray;
  int tries = 0;
  walk(storage, Order::random, 5s, [&](const storage::Path& folder, const std::vector<storage::Entry>& entries) {
    const auto file = std::ranges::find_if(entries, [](const storage::Entry& entry) {
      return entry.type == storage::Type::file && is_readable_name(entry.name);
    });
    if (file == entries.end() || !storage.mount_point_of(folder)->folder.is_top()) return true;
    const storage::Path path = folder.child(file->name);
    const std::shared_ptr<const storage::Mount> disk =
        storage.find_disk(path, [](const storage::Mount&) { return true; });
    if (disk && disk->is_same_as(*storage.mount_at(path))) stray = path;
    return !stray && ++tries < max_tries;
  });
  return stray;
}

Finding reach_finding(storage::SystemStorage& storage, const storage::MountPoint& point,
                      const storage::BranchSearch::Found& found, const DaemonsBranches& daemons) {
  const std::vector<std::string> folders = found.folders();
  const std::string fix = way_to_reach(point.mount, found.out_of_reach);
  if (folders.empty()) {
    return {Level::problem, "union",
            fmt::format("{} is a union, and none of its disks is in reach, so {}", point.location, loss), fix};
  }
  const std::string joins = fmt::format("{} is a union of {}", point.location, fmt::join(folders, ", "));
  if (!found.out_of_reach.empty()) {
    return {Level::warning, "union",
            fmt::format("{}, and of {}, out of reach: {}", joins, fmt::join(found.out_of_reach, ", "), loss), fix};
  }
  if (const std::optional<storage::Path> stray = find_stray(storage)) {
    return {Level::warning, "union", fmt::format("{}, but {} is on another disk: {}", joins, stray->text(), loss), fix};
  }
  if (daemons && daemons->size() < folders.size()) {
    return {Level::warning, "union",
            fmt::format("{}, but pagewarmd has found only {} of those", joins, daemons->size()),
            "let its user read them, and start it with UNION_BRANCHES=" +
                terminal::shell_word(fmt::format("{}", fmt::join(folders, ":")))};
  }
  return {Level::ok, "union", joins + ", so files are warmed and held on their own disks"};
}

}  // namespace

void check_union(storage::SystemStorage& storage, const DaemonsBranches& daemons, const Say& say) {
  const std::shared_ptr<const storage::MountPoint> point = storage.mount_point_of({});
  if (!point || !point->mount.is_fuse()) return;
  const std::vector<storage::Mount> mounts = storage::read_mounts();
  const storage::BranchSearch::Found found = storage::BranchSearch(*point, named_branches(daemons)).run(mounts);
  if (found.branches.empty() && !point->mount.is_union()) return;
  storage.set_branches(*point, found.branches);
  say(reach_finding(storage, *point, found, daemons));

  const std::optional<std::string> control = storage::mergerfs::control_file(point->mount, mounts);
  if (control && storage::mergerfs::setting(*control, "dropcacheonclose") == "true") {
    say({Level::warning, "union",
         "mergerfs drops a file's warmed pages whenever it is closed, which a comic server does after every page. What "
         "is on deck stays",
         "mount it with cache.files=off,dropcacheonclose=false"});
  }
}

}  // namespace pagewarm::cli::doctor
