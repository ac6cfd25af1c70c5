#include "daemon/scan/mount_watch.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "base/escape.h"
#include "readahead/storage/mergerfs.h"

namespace pagewarm::scan {
namespace {

/// A search can wake disks, and a branch that is out of reach stays so.
constexpr Duration first_pause = 1min, longest_pause = 24h;

void log_branches(const storage::MountPoint& point, const storage::BranchSearch::Found& found) {
  const std::vector<std::string> folders = found.folders();
  if (!folders.empty()) {
    spdlog::info("{}", printable(fmt::format("{} is a union of {}", point.location, fmt::join(folders, ", "))));
  }
  if (!point.mount.is_union() || (!folders.empty() && found.out_of_reach.empty())) return;
  spdlog::warn(
      "{} is a union, and {} its disks are out of reach, so nothing can be held on them. pagewarm doctor shows what to "
      "add",
      printable(point.location), folders.empty() ? "all" : "some of");
}

}  // namespace

MountWatch::MountWatch(loop::Loop& loop, loop::StoragePools& pools, storage::SystemStorage& storage, Options options)
    : loop_(loop),
      pools_(pools),
      storage_(storage),
      options_(std::move(options)),
      points_(storage.mount_points()),
      worker_(loop, "mounts", {.threads = 1, .queue = 1}),
      table_(open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC)) {
  search_all();
  if (!table_) return;
  table_poll_.emplace(loop, table_.get(), [this](int /*events*/) { refresh(); });
  // Adding the table to epoll swallows any news that it has. So that is done once, and the table is read again from
  // the loop, which has added it by then.
  table_poll_->wait_for(UV_PRIORITIZED);
  std::ignore = worker_.run([] {}, [this] { refresh(); });
}

void MountWatch::root_moved() {
  compare();
  search_all();
}

void MountWatch::branch_missing(const storage::Path& folder) {
  const TimePoint now = Clock::now();
  for (const std::shared_ptr<Union>& it : unions_) {
    if (it->point.folder != folder || now < it->next_doubt) continue;
    it->between_doubts = std::clamp(4 * it->between_doubts, first_pause, longest_pause);
    it->next_doubt = now + it->between_doubts;
    it->is_doubted = true;
    search(it);
  }
}

bool MountWatch::ready() const {
  was_ready_ = was_ready_ || std::ranges::all_of(unions_, [](const std::shared_ptr<Union>& it) {
                 return !it->searching_since || it->point.was_searched ||
                        Clock::now() - *it->searching_since > loop::WorkerPool::stuck_after;
               });
  return was_ready_;
}

void MountWatch::refresh() {
  // If one is queued already, it will see this change too.
  std::ignore = worker_.run([&storage = storage_] { storage.refresh_mounts(); },
                            [this] {
                              compare();
                              search_all();
                            });
}

void MountWatch::compare() {
  const std::vector<storage::MountPoint> before = std::exchange(points_, storage_.mount_points());
  const std::vector<storage::MountChange> changes = storage::changes_between(before, points_);
  const bool are_alike =
      std::ranges::equal(before, points_, {}, &storage::MountPoint::mount, &storage::MountPoint::mount);
  if (!changes.empty() || !are_alike) options_.changed(changes);
}

void MountWatch::search_all() {
  std::erase_if(unions_, [this](const std::shared_ptr<Union>& it) {
    return std::ranges::none_of(points_, std::bind_front(&storage::MountPoint::is_same_as, &it->point));
  });
  for (const storage::MountPoint& point : points_) {
    if (!point.mount.is_union() && (!point.mount.is_fuse() || options_.union_branches.empty())) continue;
    if (std::ranges::any_of(unions_, [&](const auto& it) { return it->point.is_same_as(point); })) continue;
    const auto search = std::make_shared<storage::BranchSearch>(point, options_.union_branches);
    unions_.push_back(std::make_shared<Union>(Union{point, search}));
    if (point.mount.type == "fuse.mergerfs") watch_settings();
  }
  for (const std::shared_ptr<Union>& it : unions_) search(it);
}

void MountWatch::search(const std::shared_ptr<Union>& it) {
  it->search_again = it->searching_since.has_value();
  if (it->search_again) return;
  auto work = [search = it->search, mount = it->point.mount,
               afresh = std::exchange(it->is_doubted, false) || !it->point.was_searched, settings = settings_] {
    std::vector<storage::Mount> mounts = storage::read_mounts();
    if (const auto control = storage::mergerfs::control_file(mount, mounts); control && settings && afresh) {
      std::ignore = settings->add_file(*control);
    }
    if (afresh) search->forget_failures();
    return search->run(std::move(mounts));
  };
  auto done = [this, weak = std::weak_ptr(it)](storage::BranchSearch::Found found) {
    if (const std::shared_ptr<Union> own = weak.lock()) searched(own, std::move(found));
  };
  if (pools_.at(it->point.mount, loop::Lane::background).run(std::move(work), std::move(done))) {
    it->searching_since = Clock::now();
  }
}

void MountWatch::searched(const std::shared_ptr<Union>& it, storage::BranchSearch::Found found) {
  it->searching_since.reset();
  if (!std::exchange(it->point.was_searched, true) || found != it->found) {
    log_branches(it->point, found);
    it->between_doubts = {};
    it->next_doubt = {};
    it->found = found;
  }
  storage_.set_branches(it->point, std::move(found.branches));
  compare();
  if (it->search_again) search(it);
}

// mergerfs gains and loses branches through an attribute of its control file.
void MountWatch::watch_settings() {
  if (settings_) return;
  Result<storage::Inotify> inotify = storage::Inotify::create();
  if (!inotify) return;
  settings_ = std::make_shared<const storage::Inotify>(std::move(*inotify));
  settings_poll_.emplace(loop_, settings_->descriptor(), [this](int /*events*/) {
    settings_->drain([](const storage::Inotify::Event&) {});
    for (const std::shared_ptr<Union>& it : unions_) it->is_doubted = true;
    search_all();
  });
  settings_poll_->wait_for(UV_READABLE);
}

}  // namespace pagewarm::scan
