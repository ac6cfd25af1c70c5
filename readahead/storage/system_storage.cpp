#include "readahead/storage/system_storage.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <thread>

#include "readahead/storage/copies.h"
#include "readahead/storage/denial.h"
#include "readahead/storage/lookup.h"

namespace pagewarm::storage {
namespace {

/// For how long another program's read says which copy of a file the union gives.
constexpr Duration read_is_recent = 1min;

/// A file's times move in steps, so a write that follows closely on another can leave them as they are. This waits
/// until the step is over: from then on, other bytes mean other attributes. True if it had to.
bool wait_for_times_to_settle(const struct stat& status) {
  const Duration step = status.st_ctim.tv_nsec == 0 ? Duration(2s) : 20ms;
  const Duration age =
      std::chrono::system_clock::now().time_since_epoch() - std::chrono::nanoseconds(attributes_of(status).changed_ns);
  if (age < 0s || age >= step) return false;
  std::this_thread::sleep_for(step - age);
  return true;
}

struct CloseFolder {
  void operator()(DIR* folder) const { closedir(folder); }
};

/// Those that hold `location` or lie below it, and that no other covers.
std::vector<Mount> mounts_from(const std::vector<Mount>& table, const std::string& location) {
  std::vector<Mount> found;
  for (const Mount& mount : table) {
    if (&mount == mount_holding(table, is_within(mount.point, location) ? mount.point : location))
      found.push_back(mount);
  }
  return found;
}

std::vector<MountPoint> points_in(const std::vector<Mount>& table, const Roots& roots) {
  std::vector<MountPoint> points;
  for (const Path& top : roots.tops()) {
    const std::string root = *roots.real_location(top);
    for (Mount& mount : mounts_from(table, root)) {
      std::string location = is_within(mount.point, root) ? mount.point : root;
      const Result<Path> folder = Path::parse(fmt::format("{}/{}", top.text(), location.substr(root.size())));
      if (folder) points.push_back({*folder, std::move(location), std::move(mount)});
    }
  }
  return points;
}

}  // namespace

SystemStorage::SystemStorage(Options options)
    : options_(std::move(options)),
      has_openat2_(open_without_links("/", O_PATH)),
      private_places_(options_.private_places),
      roots_(options_.folders) {
  services_.closing = std::bind_front(&SystemStorage::close, this);
  refresh_mounts();
}

std::vector<Path> SystemStorage::roots() const { return roots_.tops(); }

Result<Attributes> SystemStorage::stat(const Path& path) {
  if (path.is_top() && roots_.has_several()) return Attributes{.type = Type::folder};
  const Result<Located> located = locate(path);
  if (!located) return fail(located.error());
  return located->attributes;
}

Result<SystemStorage::Located> SystemStorage::locate(const Path& path) {
  Result<Opened> opened = open_inside(path, O_PATH);
  if (!opened) return fail(opened.error());
  struct stat status{};
  if (fstat(opened->fd.get(), &status) != 0) return refusal(errno, path);
  Located located{std::move(*opened), attributes_of(status)};
  if (!S_ISREG(status.st_mode)) return located;

  const auto now = layout();
  const MountPoint* point = now->point_holding(located.pin.location);
  if (point == nullptr) return located;
  const bool is_union = point->mount.is_union() || !point->branches.empty();
  if (is_union ? private_places_.is_shown_by_union(path_within(point->mount, located.pin.location), now->table)
               : private_places_.is_stored_by_union(located.pin.location, now->table)) {
    return fail(Fault::missing, path.text() +
                                    " is one of pagewarmd's own files, which are never served; move DATA, the users "
                                    "file and key files out of the library's folders on the union's disks");
  }
  if (!point->mount.is_fuse()) return located;
  const Sightings::Sighting last = sightings_.of(path);
  const BranchId just_used = last.used && Clock::now() - *last.used < read_is_recent ? last.branch : no_branch;
  if (std::optional<Copy> copy = choose_copy(*point, located.pin, located.attributes, just_used)) {
    return Located{{std::move(copy->pin), std::move(located.pin.location)}, copy->attributes, copy->branch->id};
  }
  if (point->was_searched && options_.branch_missing && is_union) options_.branch_missing(point->folder);
  return located;
}

Result<std::vector<Entry>> SystemStorage::list(const Path& folder) {
  std::vector<Entry> entries;
  if (folder.is_top() && roots_.has_several()) {
    for (const Path& top : roots()) entries.push_back({top.text(), Type::folder});
    return entries;
  }
  Result<Opened> opened = open_inside(folder, O_RDONLY | O_DIRECTORY);
  if (!opened) return fail(opened.error());
  const OwnCalls::Scope reading(services_.own_calls, opened->location, OwnCalls::Call::read);
  fcntl(opened->fd.get(), F_SETFL, O_NOATIME);
  const std::unique_ptr<DIR, CloseFolder> stream(fdopendir(opened->fd.get()));
  if (!stream) return refusal(errno, folder);
  std::ignore = opened->fd.release();

  for (errno = 0; const dirent* entry = readdir(stream.get()); errno = 0) {
    if (is_hidden(entry->d_name)) continue;
    Type type = entry->d_type == DT_DIR ? Type::folder : Type::other;
    if (entry->d_type == DT_REG) type = Type::file;
    if (entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN) {
      type = stat(folder.child(entry->d_name)).value_or(Attributes{}).type;
    }
    if (type != Type::other) entries.push_back({entry->d_name, type});
  }
  if (errno != 0) return refusal(errno, folder);
  return entries;
}

Result<std::shared_ptr<File>> SystemStorage::open(const Path& path) {
  std::shared_ptr<File> earlier = last_opened(path);
  const auto is_a_union = [](const MountPoint& point) { return point.mount.is_union() || !point.branches.empty(); };
  std::optional<Located> on_branch;
  if (const auto now = layout();
      earlier || private_places_.has_one_on_a_union() || std::ranges::any_of(now->points, is_a_union)) {
    Result<Located> located = locate(path);
    if (!located) return fail(located.error());
    located->branch != no_branch ? sightings_.found(path, located->branch) : sightings_.forget(path);
    if (earlier && earlier->attributes() == located->attributes) return earlier;
    if (located->branch != no_branch) on_branch = std::move(*located);
  }

  // Opening a FIFO would block. O_NONBLOCK also refuses to wait for another program's lease, which is worth a wait.
  const auto open_with = [&](int flags) {
    return on_branch ? reopen(path, on_branch->pin, flags) : open_inside(path, flags);
  };
  Result<Opened> opened = open_with(O_RDONLY | O_NOCTTY | O_NONBLOCK);
  if (!opened && opened.error().code == EWOULDBLOCK) opened = open_with(O_RDONLY | O_NOCTTY);
  if (!opened) return fail(opened.error());
  struct stat status{};
  if (fstat(opened->fd.get(), &status) != 0) return refusal(errno, path);
  if (!S_ISREG(status.st_mode)) return fail(Fault::missing, path.text() + " is not a file");
  if (wait_for_times_to_settle(status) && fstat(opened->fd.get(), &status) != 0) return refusal(errno, path);
  // An access time is a write to the library, though only a file's owner may skip it.
  if (fcntl(opened->fd.get(), F_SETFL, O_NOATIME) != 0) fcntl(opened->fd.get(), F_SETFL, 0);

  const std::shared_ptr<const Mount> mount = mount_on(on_branch ? on_branch->branch : no_branch, path);
  {
    const std::lock_guard lock(mutex_);
    mounts_of_open_files_[opened->fd.get()] = mount;
  }
  return share(path, std::make_shared<SystemFile>(services_, path, std::move(*opened), status, mount));
}

// Two threads often open one file together. Both get the same one, as each descriptor's first read may cost a seek.
std::shared_ptr<File> SystemStorage::share(const Path& path, const std::shared_ptr<File>& opened) {
  std::shared_ptr<File> earlier;  // Outlives the lock, which closing a file takes.
  const std::lock_guard lock(mutex_);
  earlier = open_files_[path].lock();
  if (earlier && earlier->attributes() == opened->attributes()) return earlier;
  open_files_[path] = opened;
  return opened;
}

std::shared_ptr<File> SystemStorage::last_opened(const Path& path) {
  const std::lock_guard lock(mutex_);
  if (services_.saw_stale_handle.exchange(false)) open_files_.clear();
  const auto found = open_files_.find(path);
  return found != open_files_.end() ? found->second.lock() : nullptr;
}

void SystemStorage::close(const Path& path, Descriptor fd) {
  std::unique_lock lock(mutex_);
  if (open_files_[path].expired()) open_files_.erase(path);
  const auto mount = mounts_of_open_files_.extract(fd.get());
  lock.unlock();
  if (options_.dispose && mount) options_.dispose(*mount.mapped(), std::move(fd));
}

void SystemStorage::resolve_root(const Path& path) {
  if (!roots_.resolve_links(path)) return;
  change_layout([](Layout&) {});
  if (options_.root_moved) options_.root_moved();
}

// Nearly every path is free of links below its root, and then its text shows that it stays inside.
Result<Opened> SystemStorage::open_inside(const Path& path, int flags) {
  if (roots_.is_behind_a_link(path)) resolve_root(path);
  std::optional<std::string> location = roots_.real_location(path);
  if (!location) return fail_errno(ENOENT, "open " + path.text());
  if (!has_openat2_) return open_through_links(path, flags);
  if (location != roots_.given_location(path)) {
    if (const Result<> allowed = check_not_private(path, *location); !allowed) return fail(allowed.error());
  }

  std::optional<OwnCalls::Scope> opening;
  if (flags != O_PATH) opening.emplace(services_.own_calls, *location, OwnCalls::Call::open);
  Descriptor fd = open_without_links(*location, flags);
  if (fd) return Opened{std::move(fd), std::move(*location)};
  return errno == ELOOP ? open_through_links(path, flags) : refusal(errno, path);
}

// Pins whatever the path leads to, asks the kernel where that is, and opens that very file: no link can change between.
Result<Opened> SystemStorage::open_through_links(const Path& path, int flags) {
  Descriptor pin(::open(roots_.given_location(path)->c_str(), O_PATH | O_CLOEXEC));
  if (!pin) return refusal(errno, path);
  std::error_code error;
  const std::string real = std::filesystem::read_symlink(handle_of(pin), error);
  if (error) return fail(Fault::system, "cannot check a path for links: /proc is not mounted");

  if (real != roots_.real_location(path)) resolve_root(path);
  if (!roots_.path_at(real) && !options_.follow_symlinks) {
    return fail(Fault::missing, path.text() + " is a link out of the library; --follow-symlinks allows those");
  }
  if (const Result<> allowed = check_not_private(path, real); !allowed) return fail(allowed.error());
  Opened pinned{std::move(pin), real};
  if (flags == O_PATH) return pinned;
  return reopen(path, pinned, flags);
}

Result<Opened> SystemStorage::reopen(const Path& path, const Opened& pin, int flags) {
  const OwnCalls::Scope opening(services_.own_calls, pin.location, OwnCalls::Call::open);
  Descriptor fd(::open(handle_of(pin.fd).c_str(), flags | O_CLOEXEC));
  if (!fd) return refusal(errno, path);
  return Opened{std::move(fd), pin.location};
}

Result<> SystemStorage::check_not_private(const Path& path, const std::string& location) const {
  const std::optional<std::string> place = private_places_.holding(location, layout()->table);
  const bool is_in_a_root_inside_it = place && roots_.path_at(location) && !roots_.path_at(*place);
  if (!place || is_in_a_root_inside_it) return {};
  return fail(Fault::missing, fmt::format("{} leads to pagewarmd's own files, which are never served; point the link "
                                          "elsewhere, or move DATA and the users file",
                                          path.is_top() ? "the library" : path.text()));
}

tl::unexpected<Error> SystemStorage::refusal(int code, const Path& path) const {
  if (code == ESTALE) services_.saw_stale_handle = true;
  auto failure = fail_errno(code, path.is_top() ? "open the library" : "open " + path.text());
  if (code == EACCES) {
    failure.value().message += fmt::format(" ({}). Run as a user or in a group that may read it",
                                           explain_denial(location_of(path).value_or("/")));
  }
  return failure;
}

std::optional<std::string> SystemStorage::location_of(const Path& path) const { return roots_.real_location(path); }

std::optional<Path> SystemStorage::path_given_as(std::string_view location) const {
  return Roots(options_.folders).path_at(location);
}

std::shared_ptr<const Mount> SystemStorage::mount_of(const Path& path) const {
  return mount_on(sightings_.of(path).branch, path);
}

std::shared_ptr<const Mount> SystemStorage::mount_at(const Path& path) const { return mount_on(no_branch, path); }

std::shared_ptr<const Mount> SystemStorage::mount_on(BranchId branch, const Path& path) const {
  const auto now = layout();
  std::string location = location_of(path).value_or("");
  for (const MountPoint& point : now->points) {
    const auto found = std::ranges::find(point.branches, branch, &Branch::id);
    if (found == point.branches.end()) continue;
    // A link may have led into the union from elsewhere.
    location = is_within(location, point.location) ? point.on(*found, location) : found->top;
    break;
  }
  const Mount* mount = mount_holding(now->table, location);
  return mount != nullptr ? std::shared_ptr<const Mount>(now, mount) : std::make_shared<const Mount>();
}

std::shared_ptr<const Mount> SystemStorage::find_disk(const Path& path, const IsAwake& is_awake) {
  const std::shared_ptr<const MountPoint> point = mount_point_of(path);
  if (!point) return mount_of(path);
  if (point->branches.empty()) return point->mount.is_union() && !point->was_searched ? nullptr : mount_of(path);
  const std::string location = joined(point->location, point->folder.rest_of(path));
  // Before Linux 6.5, O_PATH raises IN_OPEN.
  const OwnCalls::Scope opening(services_.own_calls, location, OwnCalls::Call::open);
  const auto branch = find_branch_quietly(*point, location, sightings_.of(path).branch, is_awake);
  if (!branch) return nullptr;
  *branch != nullptr ? sightings_.found(path, (*branch)->id) : sightings_.forget(path);
  return mount_on(*branch != nullptr ? (*branch)->id : no_branch, path);
}

void SystemStorage::keep_lookups(const std::vector<Path>& files) {
  const auto now = layout();
  for (const Path& file : files) {
    const std::string location = location_of(file).value_or("");
    const MountPoint* point = now->point_holding(location);
    if (point == nullptr) continue;
    const OwnCalls::Scope opening(services_.own_calls, location, OwnCalls::Call::open);
    const auto keep = [&](const std::string& there) {
      const Mount* mount = mount_holding(now->table, there);
      if (mount != nullptr && mount->is_local()) keep_lookup(there);
    };
    keep(location);
    // Later branches too, since some of mergerfs's policies ask them all.
    for (const Branch& branch : point->branches) keep(point->on(branch, location));
  }
}

std::vector<Mount> SystemStorage::mounts() const {
  const auto now = layout();
  std::vector<Mount> found;
  const auto add = [&](const Mount& mount) {
    if (std::ranges::count(found, mount) == 0) found.push_back(mount);
  };
  for (const MountPoint& point : now->points) add(point.mount);
  for (const MountPoint& point : now->points) {
    for (const Branch& branch : point.branches) std::ranges::for_each(branch.mounts, add);
  }
  return found;
}

std::shared_ptr<const MountPoint> SystemStorage::mount_point_of(const Path& path) const {
  const auto now = layout();
  const MountPoint* nearest = nullptr;
  for (const MountPoint& point : now->points) {
    if (point.folder.contains(path) && (nearest == nullptr || nearest->folder.contains(point.folder))) nearest = &point;
  }
  return nearest != nullptr ? std::shared_ptr<const MountPoint>(now, nearest) : nullptr;
}

const MountPoint* SystemStorage::Layout::point_holding(std::string_view location) const {
  const MountPoint* nearest = nullptr;
  for (const MountPoint& point : points) {
    if (!is_within(location, point.location)) continue;
    if (nearest == nullptr || point.location.size() > nearest->location.size()) nearest = &point;
  }
  return nearest;
}

void SystemStorage::refresh_mounts() {
  std::vector<Mount> table = read_mounts();
  if (!table.empty()) change_layout([&](Layout& layout) { layout.table = std::move(table); });
}

void SystemStorage::set_branches(const MountPoint& point, std::vector<Branch> branches) {
  change_layout([&](Layout& layout) {
    const auto same = std::ranges::find_if(layout.points, std::bind_front(&MountPoint::is_same_as, &point));
    if (same == layout.points.end()) return;
    same->branches = std::move(branches);
    same->was_searched = true;
  });
}

/// After `edit`, works out again all that follows from the table and the roots.
void SystemStorage::change_layout(const std::function<void(Layout&)>& edit) {
  const std::lock_guard changing(layout_change_);
  Layout next = *layout();
  edit(next);
  const std::vector<MountPoint> before = std::exchange(next.points, points_in(next.table, roots_));
  for (MountPoint& point : next.points) {
    const auto same = std::ranges::find_if(before, std::bind_front(&MountPoint::is_same_as, &point));
    if (same == before.end()) continue;
    point.branches = same->branches;
    point.was_searched = same->was_searched;
    for (Branch& branch : point.branches) branch.mounts = mounts_from(next.table, branch.top);
  }
  const std::vector<MountChange> changes = changes_between(before, next.points);
  const std::lock_guard lock(mutex_);
  layout_ = std::make_shared<const Layout>(std::move(next));
  // A new mount of an NFS share can show the very attributes that a file on the dead one has.
  std::erase_if(open_files_, [&](const auto& each) {
    return std::ranges::any_of(changes,
                               [&](const auto& change) { return change.gone && change.folder.contains(each.first); });
  });
}

std::shared_ptr<const SystemStorage::Layout> SystemStorage::layout() const {
  const std::lock_guard lock(mutex_);
  return layout_;
}

}  // namespace pagewarm::storage
