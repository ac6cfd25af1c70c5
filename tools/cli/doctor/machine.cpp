#include "tools/cli/doctor/machine.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "base/numbers.h"
#include "base/text.h"
#include "readahead/formats/rehearsal.h"
#include "readahead/storage/denial.h"
#include "readahead/storage/inotify.h"
#include "readahead/storage/overlap.h"
#include "readahead/storage/system_storage.h"
#include "tools/cli/doctor/caching.h"
#include "tools/cli/doctor/rclone.h"
#include "tools/cli/doctor/walk.h"
#include "tools/terminal/layout.h"
#include "tools/terminal/shell_word.h"

namespace pagewarm::cli::doctor {
namespace {

namespace fs = std::filesystem;

constexpr const char* move_data = "start pagewarmd with --data and a folder on a local disk";

void check_watching(const api::WatchStatus& watch, const Say& say) {
  if (watch.problem) say({watch.on ? Level::warning : Level::problem, "watches", *watch.problem});
  if (!watch.on && !watch.problem) {
    say({Level::note, "watches", "other programs' reads are not followed",
         "start pagewarmd without --no-watch or WATCH=0"});
  }
  if (!watch.on) return;
  if (!watch.problem) say({Level::ok, "watches", "pagewarmd watches " + counted(watch.watches, "folder")});
  if (!watch.last_seen) {
    return say({Level::note, "neighbour", "no other program has been seen reading the library",
                "if one should have been, run: pagewarm doctor --wait"});
  }
  say({Level::ok, "neighbour",
       fmt::format("another program read {}, {} ago", *watch.last_seen,
                   human_duration(from_seconds(watch.last_seen_s.value_or(0))))});
}

void check_server(const api::ServerStatus& server, const Say& say) {
  if (server.problem) {
    say({Level::problem, "servers", *server.problem});
  } else if (!server.asked_s) {
    say({Level::note, "servers", fmt::format("{} at {} has not answered yet", server.kind, server.url)});
  } else {
    say({Level::ok, "servers",
         fmt::format("{} at {} takes the key, and lists {} of the library for {}", server.kind, server.url,
                     counted(server.places, "title"), counted(server.users, "user"))});
  }
  if (server.unmapped > 0) {
    say({server.places == 0 ? Level::problem : Level::warning, "servers", api::unmapped_text(server)});
  }
}

void check_mount(const api::MountStatus& status, const Say& say) {
  const storage::Mount mount{.point = status.point, .type = status.type};
  if (std::optional<std::string> advice = status.advice) {
    const std::string_view usual = mount.way_to_keep_cache();
    if (advice->ends_with(usual))
      advice->replace(advice->size() - usual.size(), usual.size(), way_to_keep_cache(mount));
    say({Level::problem, "cache", *advice});
  }
  if (status.holds) say(hold_finding(mount, *status.holds));
  if (status.sees_cache == false) say(blind_finding(mount.point, mount.type, "pagewarmd"));
  if (status.stuck == 0) return;
  say({Level::problem, "daemon", fmt::format("{} has stopped answering pagewarmd", mount.point),
       "check the NAS and the network"});
}

void check_deck(const api::ReadAheadStatus& status, const Say& say) {
  if (status.deck_problem) say({Level::problem, "data", *status.deck_problem});
  if (!api::lacks_descriptors(status)) return;
  say({Level::warning, "deck",
       fmt::format("pagewarmd may open only {} descriptors, and the deck has used up its share of {}, with {} held",
                   count_text(status.descriptor_limit), count_text(api::deck_descriptors(status.descriptor_limit)),
                   human_bytes(status.deck_held_bytes)),
       "raise the hard limit: ulimit -n 8192, LimitNOFILE=8192 in the unit, or --ulimit nofile=8192 for a container"});
}

}  // namespace

void check_daemon(const api::Status& status, const std::string& address, const Say& say) {
  say({Level::ok, "daemon",
       fmt::format("pagewarmd {} answers at {}{}", status.version, address,
                   status.ready ? "" : ", and is not ready yet")});
  if (!status.read_ahead.on) {
    say({Level::warning, "daemon", "read-ahead is off", "start pagewarmd without --no-read-ahead or READ_AHEAD=0"});
  }
  for (const api::RootStatus& root : status.roots) {
    if (root.problem) say({Level::problem, "daemon", *root.problem});
  }
  for (const api::MountStatus& mount : status.storage) check_mount(mount, say);
  check_deck(status.read_ahead, say);
  check_watching(status.watch, say);
  for (const api::ServerStatus& server : status.servers) check_server(server, say);
}

Finding data_finding(const std::string& data, const std::vector<std::string>& library, bool daemon_runs) {
  if (data.empty()) return {Level::problem, "data", "there is no home folder to keep DATA in", move_data};
  std::error_code error;
  const auto resolved = [&](const fs::path& path) { return fs::weakly_canonical(fs::absolute(path, error), error); };
  fs::path existing = fs::absolute(data, error);
  while (!fs::exists(existing, error) && existing.has_relative_path()) existing = existing.parent_path();

  if (!fs::is_directory(existing, error)) {
    return {Level::problem, "data", fmt::format("{} is not a folder", existing.native()), move_data};
  }
  if (!daemon_runs && access(existing.c_str(), W_OK | X_OK) != 0) {
    if (errno == EROFS) return {Level::problem, "data", data + " is on a read-only mount", move_data};
    return {Level::problem, "data", fmt::format("{} cannot be written ({})", data, storage::explain_denial(existing)),
            fmt::format("sudo install -d -o {} -g {} {}", geteuid(), getegid(), terminal::shell_word(data))};
  }
  const std::string real = resolved(data);
  if (std::ranges::any_of(library, [&](const std::string& root) { return storage::is_reachable_within(data, root); })) {
    return {Level::problem, "data", data + " is inside the library, where pagewarmd refuses to write", move_data};
  }
  const std::vector<storage::Mount> mounts = storage::read_mounts();
  if (const storage::Mount* mount = storage::mount_holding(mounts, real); mount != nullptr && mount->is_remote()) {
    return {Level::warning, "data",
            fmt::format("{} is on the NAS ({}): it keeps the disks awake, and an outage cannot be traced", data,
                        mount->type),
            move_data};
  }
  constexpr std::uint64_t a_days_trace = 256 << 20;
  const std::uint64_t free = fs::space(existing, error).available;
  if (free < a_days_trace) {
    return {Level::warning, "data", fmt::format("{} has only {} free", data, human_bytes(free)),
            "make room, or " + std::string(move_data)};
  }
  return {Level::ok, "data", fmt::format("{} is writable and local, with {} free", data, human_bytes(free))};
}

Finding watches_finding(const std::vector<std::string>& library) {
  storage::SystemStorage storage({.folders = library});
  std::size_t found = 1;
  const bool counted_all = walk(storage, Order::top_down, 3s, [&](const storage::Path&, const auto& entries) {
    found += std::ranges::count(entries, storage::Type::folder, &storage::Entry::type);
    return true;
  });
  const storage::WatchLimit limit = storage::read_watch_limit();
  const std::string message =
      fmt::format("the library has {}{}, and {} = {} lets pagewarmd watch {}", counted_all ? "" : "at least ",
                  counted(found, "folder"), limit.setting, limit.watches, limit.share());
  if (found > limit.share()) return {Level::warning, "watches", message, limit.command_to_fit(found)};
  return {counted_all ? Level::ok : Level::note, "watches", message};
}

Finding rehearsal_finding() {
  const Result<> started = formats::check_rehearsal({});
  if (started) return {Level::ok, "rehearse", "pagewarm-rehearse starts, so video and audio can be on deck"};
  return {
      Level::warning, "rehearse",
      started.error().message + ". They are still read ahead while they play, but each start waits for sleeping disks",
      "install libavformat, and pagewarm-rehearse beside pagewarmd. From source, install libavformat-dev and build "
      "again"};
}

Finding memory_finding(const storage::MemoryRoom& room, std::optional<std::uint64_t> budget_bytes) {
  constexpr std::uint64_t two_chapters = 64 << 20;
  const std::uint64_t possible = storage::warming_budget(room, std::nullopt), budget = budget_bytes.value_or(possible);
  const std::string message =
      fmt::format("{} for read-ahead, with {} available and {}", human_bytes(budget), human_bytes(room.available_bytes),
                  room.limit_bytes ? "a limit of " + human_bytes(*room.limit_bytes) : "no limit on this process");
  if (budget >= two_chapters) return {Level::ok, "memory", message};
  const bool is_limited = possible < two_chapters && room.limit_bytes;
  return {Level::warning, "memory", message + ": too little for two chapters",
          is_limited ? "mem_limit: 512m in the compose file, or MemoryMax=512M in the unit"
                     : "start pagewarmd with --ahead-mb 256, under a memory limit of 1 GB or more"};
}

}  // namespace pagewarm::cli::doctor
