#include "tools/cli/doctor/waiting.h"

#include <fmt/core.h>
#include <poll.h>

#include <algorithm>
#include <map>
#include <thread>

#include "base/numbers.h"
#include "base/text.h"
#include "daemon/api/status.h"
#include "readahead/storage/inotify.h"
#include "readahead/storage/system_storage.h"
#include "tools/cli/doctor/share.h"
#include "tools/cli/doctor/walk.h"
#include "tools/client/library_path.h"
#include "tools/terminal/layout.h"

namespace pagewarm::cli::doctor {
namespace {

void ask_to_read(Duration limit, const Say& say) {
  say({.level = Level::aside,
       .message =
           fmt::format("Now open a chapter that you have not read lately, in your own app. Waiting up to {:.0f} s.",
                       to_seconds(limit))});
}

Finding explain_silence(const std::vector<std::string>& library) {
  const std::vector<storage::Mount> all = everyones_mounts();
  for (const storage::Mount& mount : storage::SystemStorage({.folders = library}).mounts()) {
    if (const std::optional<Finding> twin = twin_of(mount, all)) {
      return {Level::problem, "wait", "no read was seen, probably because " + twin->message, twin->fix};
    }
  }
  return {Level::problem, "wait",
          "no read was seen: your service runs on another machine, or has its own mount of the share (as a Docker "
          "volume of type nfs or cifs does), or your app had the chapter already",
          "run pagewarmd on the service's machine, mount the share once there, and bind that folder into both"};
}

Finding explain_silence(const api::Status& before, const api::Status& after, const std::vector<std::string>& library) {
  if (after.watch.sweeps > before.watch.sweeps) {
    return {Level::warning, "wait", "events arrive, but only from a scan or a backup",
            "turn a few pages, or try again when that has ended"};
  }
  const double waited_s = after.uptime_s - before.uptime_s;
  const auto reads_here = [&](const api::ReaderStatus& each) {
    return each.source == "request" && each.idle_s < waited_s;
  };
  if (std::ranges::any_of(after.readers, reads_here)) {
    return {Level::warning, "wait", "only pagewarm's own reader was used, which needs no watching",
            "try again in Komga, Kavita or whichever service you run"};
  }
  if (after.watch.problem) return {Level::problem, "wait", "no read was seen, and " + *after.watch.problem};
  return explain_silence(library);
}

const api::ReaderStatus* reader_with_a_lead(const api::Status& status, const std::string& file) {
  const auto reader = std::ranges::find_if(status.readers, [&](const api::ReaderStatus& each) {
    return each.source == "watch" && (file + '/').starts_with(each.chapter + '/') && each.lead_pages > 0;
  });
  return reader != status.readers.end() ? &*reader : nullptr;
}

/// On a sound set-up that is no fault: there may be nothing to fetch.
Finding explain_no_warming(const api::Status& status, const std::string& file) {
  const api::MountStatus* mount = client::mount_holding(file, status);
  if (!status.read_ahead.on || status.read_ahead.budget_bytes == 0 || (mount != nullptr && mount->advice))
    return {Level::warning, "warmed", "nothing was warmed", "mend what is named above"};
  return {Level::note, "warmed",
          "there was nothing to warm: what follows is in memory already, or nothing follows, or the reading stopped"};
}

Finding what_was_warmed(const api::Status& before, const api::Status& after, const std::string& file) {
  const api::ReaderStatus* reader = reader_with_a_lead(after, file);
  const std::uint64_t bytes = after.read_ahead.warmed_bytes - before.read_ahead.warmed_bytes;
  if (reader == nullptr && bytes == 0) return explain_no_warming(after, file);
  if (reader == nullptr) return {Level::ok, "warmed", fmt::format("pagewarmd warmed {}", human_bytes(bytes))};
  if (reader->percent) {
    return {Level::ok, "warmed",
            fmt::format("the next {} of {} are warm", human_bytes(reader->lead_bytes), reader->chapter)};
  }
  return {Level::ok, "warmed",
          fmt::format("{} ({}) {} warm ahead of page {} of {}", counted(reader->lead_pages, "page"),
                      human_bytes(reader->lead_bytes), reader->lead_pages == 1 ? "is" : "are", reader->page,
                      reader->chapter)};
}

/// Asks for the status until it is `enough`, or `limit` has passed.
Result<api::Status> await_status(client::Client& daemon, Duration limit,
                                 const std::function<bool(const api::Status&)>& enough) {
  for (const TimePoint deadline = Clock::now() + limit;; std::this_thread::sleep_for(100ms)) {
    Result<api::Status> status = daemon.status();
    if (!status || enough(*status) || Clock::now() >= deadline) return status;
  }
}

Result<> follow_daemon(client::Client& daemon, const std::vector<std::string>& library, Duration limit,
                       const Say& say) {
  const auto before = await_status(daemon, limit, [](const api::Status& status) { return status.ready; });
  if (!before) return fail(before.error());
  if (!before->watch.on) return fail(Fault::system, "this daemon does not follow other programs' reads");
  ask_to_read(limit, say);
  const auto is_seen = [&](const api::Status& status) { return status.watch.seen > before->watch.seen; };
  const auto seen = await_status(daemon, limit, is_seen);
  if (!seen) return fail(seen.error());
  if (!is_seen(*seen)) {
    say(explain_silence(*before, *seen, library));
    return {};
  }
  const std::string file = seen->watch.last_seen.value_or("");
  say({Level::ok, "wait", "pagewarmd saw another program read " + file});

  // A film is read ahead only once it has gone on playing for some seconds.
  const auto after = await_status(daemon, 20s, [&](const api::Status& status) {
    const bool has_warmed =
        reader_with_a_lead(status, file) != nullptr || status.read_ahead.warmed_bytes > before->read_ahead.warmed_bytes;
    return status.uptime_s >= seen->uptime_s + (has_warmed ? 2 : 6) &&
           status.read_ahead.queue + status.read_ahead.in_flight == 0;
  });
  if (!after) return fail(after.error());
  say(what_was_warmed(*before, *after, after->watch.last_seen.value_or(file)));
  return {};
}

}  // namespace

void wait_with_daemon(client::Client& daemon, const std::vector<std::string>& library, Duration limit, const Say& say) {
  if (const Result<> done = follow_daemon(daemon, library, limit, say); !done) {
    say({Level::problem, "wait", done.error().message});
  }
}

void wait_without_daemon(const std::vector<std::string>& library, Duration limit, const Say& say) {
  const Result<storage::Inotify> inotify = storage::Inotify::create();
  if (!inotify) return say({Level::problem, "wait", inotify.error().message});
  storage::SystemStorage storage({.folders = library});
  std::map<int, storage::Path> folders;
  const std::size_t most = storage::read_watch_limit().share();
  const bool watches_all = walk(storage, Order::top_down, 10s, [&](const storage::Path& folder, const auto&) {
    if (const Result<int> watch = inotify->add(storage.location_of(folder).value_or(""))) folders[*watch] = folder;
    return folders.size() < most;
  });
  if (!watches_all) {
    say({Level::note, "wait", fmt::format("only the top {} folders are watched for this", folders.size()),
         "start pagewarmd first"});
  }

  ask_to_read(limit, say);
  std::optional<storage::Path> file;
  for (const TimePoint deadline = Clock::now() + limit; !file && Clock::now() < deadline;) {
    pollfd waiting{inotify->descriptor(), POLLIN, 0};
    poll(&waiting, 1, 100);
    inotify->drain([&](const storage::Inotify::Event& event) {
      const bool is_read = event.kind == storage::Inotify::Kind::read && !event.is_folder;
      if (!file && is_read && is_readable_name(event.name)) file = folders[event.watch].child(event.name);
    });
  }
  if (!file) return say(explain_silence(library));
  say({Level::ok, "wait", "another program read " + file->text()});
  say({Level::note, "warmed", "nothing was warmed, since no daemon is running", "start pagewarmd on this library"});
}

}  // namespace pagewarm::cli::doctor
