#include "daemon/watch/watcher.h"

#include <spdlog/spdlog.h>

#include <array>
#include <utility>

#include "base/escape.h"
#include "daemon/watch/changes.h"
#include "daemon/watch/coverage.h"
#include "readahead/naming/file_names.h"
#include "trace/measure.h"

namespace pagewarm::watch {

/// Reads the events, drops our own, and passes the rest to whom they concern.
class Watcher::Events {
 public:
  Events(loop::Loop& loop, loop::StoragePools& pools, storage::SystemStorage& storage, library::Library& library,
         scan::Scanner& scanner, warm::Warmer& warmer, storage::Inotify inotify)
      : inotify_(std::make_shared<const storage::Inotify>(std::move(inotify))),
        storage_(storage),
        scanner_(scanner),
        coverage_(loop, pools, storage, library, scanner, inotify_),
        engine_(warmer.engine()),
        changes_([this](const Change& change) { changed(change); }),
        poll_(loop, inotify_->descriptor(), [this](int) { drain(); }),
        rest_(loop, [this] { drain(); }) {
    poll_.wait_for(UV_READABLE);
    warmer.on_chapter([this](const storage::Path& chapter) {
      coverage_.want(naming::is_chapter_file_name(chapter.name()) ? chapter.parent() : chapter);
    });
  }

  [[nodiscard]] Coverage& coverage() { return coverage_; }

  [[nodiscard]] api::WatchStatus status() const {
    return {.on = true, .watches = coverage_.watches(), .overflows = overflows_, .problem = coverage_.problem()};
  }

 private:
  using Event = storage::Inotify::Event;
  using Kind = storage::Inotify::Kind;
  using Call = storage::OwnCalls::Call;

  /// Between looks while events keep coming, so that a flood is taken in batches and the kernel merges most of it.
  static constexpr Duration rest = 3ms;

  void drain() {
    const trace::Scope measured{trace::Category::watch, "events"};
    const TimePoint now = Clock::now();
    bool any = false;
    const bool emptied = inotify_->drain([&](const Event& event) {
      any = true;
      handle(event, now);
    });
    if (emptied) last_empty_ = now;
    poll_.wait_for(any ? 0 : UV_READABLE);
    const bool awaits_a_rename = emptied && changes_.expire(now);
    if (any || awaits_a_rename) rest_.after(emptied ? rest : Duration{});
  }

  void handle(const Event& event, TimePoint now) {
    if (event.kind == Kind::overflow) return overflowed();
    if (event.kind == Kind::watch_ended) return coverage_.watch_ended(event.watch);
    if (event.kind == Kind::unmounted) return coverage_.unmounted(event.watch);
    if (event.is_folder && (event.kind == Kind::opened || event.kind == Kind::closed)) return;
    if (event.is_folder && (event.kind == Kind::appeared || event.kind == Kind::vanished)) coverage_.check_above(event);
    if (event.name.empty() || storage::is_hidden(event.name)) return;
    if (!event.is_folder && !naming::is_page_name(event.name) && !naming::is_chapter_file_name(event.name)) return;
    const auto* watched = coverage_.folder_of(event.watch, now);
    if (watched == nullptr) return;

    const storage::Path path = watched->first.child(event.name);
    const storage::BranchId branch = watched->second.branch;
    if (branch == storage::no_branch && !event.is_folder && is_told_by_a_branch(event, path, now)) return;
    if (event.kind == Kind::appeared || event.kind == Kind::written) arrived(event, path, branch, now);
    if (event.kind == Kind::vanished) departed(event, path, branch, now);
    if (event.kind == Kind::closed || event.kind == Kind::written) engine_.accesses.closed(path);
    if (event.kind == Kind::opened || event.kind == Kind::read) used(event, path, branch, now);
  }

  /// A union reports a call after the branch has, but a close before.
  [[nodiscard]] bool is_told_by_a_branch(const Event& event, const storage::Path& file, TimePoint now) const {
    const std::optional<TimePoint> signaled = storage_.sightings().of(file).signaled;
    return signaled && (event.kind == Kind::closed || event.kind == Kind::written || now - *signaled < 2s);
  }

  void used(const Event& event, const storage::Path& path, storage::BranchId branch, TimePoint now) {
    // A union lists a folder on each of its branches, and reports that itself.
    if (event.is_folder && branch != storage::no_branch) return;
    // Every waiting event was raised since the queue was last empty.
    const Call call = event.kind == Kind::opened ? Call::open : Call::read;
    if (storage_.own_calls().made(storage_.location_of(path).value_or(""), call, last_empty_)) return;
    if (branch != storage::no_branch) storage_.sightings().used(path, branch, now);
    // No branch has seen this open, so the file is not where it was.
    if (branch == storage::no_branch && event.kind == Kind::opened) storage_.sightings().forget(path);
    scanner_.in_use(path);
    if (event.kind == Kind::opened) return engine_.accesses.opened(path);
    if (!event.is_folder) return engine_.accesses.was_read(path);
    if (!engine_.accesses.listed(path)) coverage_.want(path);
  }

  void arrived(const Event& event, const storage::Path& path, storage::BranchId branch, TimePoint now) {
    const bool is_created = event.kind == Kind::appeared && event.cookie == 0;
    Change change{is_created ? Change::Kind::created : Change::Kind::arrived, path, event.is_folder};
    if (branch != storage::no_branch && event.is_folder) {
      coverage_.appeared_on(branch, path);
      // A mover makes folders that the union has already.
      if (is_created) return;
    } else if (branch != storage::no_branch && storage_.sightings().appeared(path, branch, now)) {
      change.kind = Change::Kind::carried;
    } else if (event.kind == Kind::appeared) {
      coverage_.appeared(path, event.is_folder);
    }
    changes_.add_arrival(std::move(change), event.cookie, now);
  }

  void departed(const Event& event, const storage::Path& path, storage::BranchId branch, TimePoint now) {
    Change change{Change::Kind::deleted, path, event.is_folder};
    if (branch != storage::no_branch && event.is_folder) {
      coverage_.vanished_from(branch, path);
      // A mover removes the folders that it has emptied.
      if (event.cookie == 0) return;
    } else if (branch != storage::no_branch && storage_.sightings().vanished(path, branch, now)) {
      change.kind = Change::Kind::carried;
    } else {
      coverage_.vanished(path, event.is_folder);
    }
    changes_.add_departure(std::move(change), event.cookie, now);
  }

  void changed(const Change& change) {
    constexpr std::array names{"created", "arrived", "renamed", "deleted", "carried"};
    spdlog::debug("{}: {}{}{}", names[static_cast<std::size_t>(change.kind)], printable(change.from.text()),
                  change.from.is_top() ? "" : " to ", printable(change.path.text()));
    if (change.kind == Change::Kind::renamed) return engine_.renamed(change.from, change.path);
    const bool is_new =
        change.kind == Change::Kind::arrived || (change.kind == Change::Kind::created && !change.is_folder);
    is_new ? engine_.arrived(change.path) : engine_.changed(change.path);
  }

  void overflowed() {
    if (++overflows_ == 1) {
      spdlog::warn(
          "file events came faster than they could be read, so the library is scanned again. If that recurs, "
          "raise fs.inotify.max_queued_events");
    }
    trace::count(trace::Category::watch, "overflow");
    coverage_.events_lost();
  }

  const std::shared_ptr<const storage::Inotify> inotify_;
  storage::SystemStorage& storage_;
  scan::Scanner& scanner_;
  Coverage coverage_;
  engine::Engine& engine_;
  Changes changes_;
  loop::Poll poll_;
  loop::Timer rest_;
  TimePoint last_empty_ = Clock::now();
  std::uint64_t overflows_ = 0;
};

Watcher::Watcher(loop::Loop& loop, loop::StoragePools& pools, storage::SystemStorage& storage,
                 library::Library& library, scan::Scanner& scanner, warm::Warmer& warmer, Options options) {
  if (!options.on) return;
  if (Result<storage::Inotify> inotify = storage::Inotify::create()) {
    events_ = std::make_unique<Events>(loop, pools, storage, library, scanner, warmer, std::move(*inotify));
  } else {
    refusal_ = "other programs' reads are not followed: " + inotify.error().message;
    spdlog::warn("{}", *refusal_);
  }
}

Watcher::~Watcher() = default;

void Watcher::mount_changed(const storage::MountChange& change) {
  if (events_) events_->coverage().mount_changed(change);
}

bool Watcher::ready() const { return !events_ || events_->coverage().ready(); }

api::WatchStatus Watcher::status() const { return events_ ? events_->status() : api::WatchStatus{.problem = refusal_}; }

}  // namespace pagewarm::watch
