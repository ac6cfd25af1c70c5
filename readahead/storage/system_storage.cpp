#include "readahead/storage/system_storage.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <thread>

#include "readahead/storage/denial.h"

namespace pagewarm::storage {
namespace {

Descriptor open_without_links(const std::string& location, int flags) {
  open_how how{.flags = static_cast<std::uint64_t>(flags | O_CLOEXEC), .resolve = RESOLVE_NO_SYMLINKS};
  return Descriptor(static_cast<int>(syscall(SYS_openat2, AT_FDCWD, location.c_str(), &how, sizeof how)));
}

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

}  // namespace

SystemStorage::SystemStorage(Options options)
    : options_(std::move(options)),
      has_openat2_(open_without_links("/", O_PATH)),
      private_places_(options_.private_places),
      roots_(options_.folders),
      mount_table_(std::make_shared<const std::vector<Mount>>(read_mounts())) {
  services_.closing = [this](const Path& path, Descriptor fd) {
    if (const std::lock_guard lock(mutex_); open_files_[path].expired()) open_files_.erase(path);
    if (options_.dispose) options_.dispose(path, std::move(fd));
  };
}

std::vector<Path> SystemStorage::roots() const { return roots_.tops(); }

Result<Attributes> SystemStorage::stat(const Path& path) {
  if (path.is_top() && roots_.has_several()) return Attributes{.type = Type::folder};
  const Result<Opened> opened = open_inside(path, O_PATH);
  if (!opened) return fail(opened.error());
  struct stat status{};
  if (fstat(opened->fd.get(), &status) != 0) return refusal(errno, path);
  return attributes_of(status);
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
  if (std::shared_ptr<File> shared = already_open(path)) return shared;

  // Opening a FIFO would block. O_NONBLOCK also refuses to wait for another program's lease, which is worth a wait.
  Result<Opened> opened = open_inside(path, O_RDONLY | O_NOCTTY | O_NONBLOCK);
  if (!opened && opened.error().code == EWOULDBLOCK) opened = open_inside(path, O_RDONLY | O_NOCTTY);
  if (!opened) return fail(opened.error());
  struct stat status{};
  if (fstat(opened->fd.get(), &status) != 0) return refusal(errno, path);
  if (!S_ISREG(status.st_mode)) return fail(Fault::missing, path.text() + " is not a file");
  if (wait_for_times_to_settle(status) && fstat(opened->fd.get(), &status) != 0) return refusal(errno, path);
  // An access time is a write to the library, though only a file's owner may skip it.
  if (fcntl(opened->fd.get(), F_SETFL, O_NOATIME) != 0) fcntl(opened->fd.get(), F_SETFL, 0);

  return share(path, std::make_shared<SystemFile>(services_, path, std::move(*opened), status, mount_of(path)));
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

std::shared_ptr<File> SystemStorage::already_open(const Path& path) {
  std::shared_ptr<File> file;
  {
    const std::lock_guard lock(mutex_);
    if (services_.saw_stale_handle.exchange(false)) open_files_.clear();
    if (const auto found = open_files_.find(path); found != open_files_.end()) file = found->second.lock();
  }
  return file && stat(path).value_or(Attributes{}) == file->attributes() ? file : nullptr;
}

void SystemStorage::resolve_root(const Path& path) {
  if (roots_.resolve_links(path) && options_.root_moved) options_.root_moved();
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
  const std::string handle = fmt::format("/proc/self/fd/{}", pin.get());
  std::error_code error;
  const std::string real = std::filesystem::read_symlink(handle, error);
  if (error) return fail(Fault::system, "cannot check a path for links: /proc is not mounted");

  if (real != roots_.real_location(path)) resolve_root(path);
  if (!roots_.path_at(real) && !options_.follow_symlinks) {
    return fail(Fault::missing, path.text() + " is a link out of the library; --follow-symlinks allows those");
  }
  if (const Result<> allowed = check_not_private(path, real); !allowed) return fail(allowed.error());
  if (flags == O_PATH) return Opened{std::move(pin), real};

  const OwnCalls::Scope opening(services_.own_calls, real, OwnCalls::Call::open);
  Descriptor fd(::open(handle.c_str(), flags | O_CLOEXEC));
  if (!fd) return refusal(errno, path);
  return Opened{std::move(fd), real};
}

Result<> SystemStorage::check_not_private(const Path& path, const std::string& location) const {
  const std::optional<std::string> place = private_places_.holding(location, *mount_table());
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
  const auto table = mount_table();
  const Mount* mount = mount_holding(*table, location_of(path).value_or(""));
  return mount != nullptr ? std::shared_ptr<const Mount>(table, mount) : std::make_shared<const Mount>();
}

std::vector<Mount> SystemStorage::mounts() const {
  const auto table = mount_table();
  std::vector<Mount> found;
  for (const Mount& mount : *table) {
    const auto serves = [&](const Path& top) {
      const std::string root = *location_of(top);
      return &mount == mount_holding(*table, is_within(mount.point, root) ? mount.point : root);
    };
    if (std::ranges::any_of(roots(), serves)) found.push_back(mount);
  }
  return found;
}

bool SystemStorage::refresh_mounts() {
  const std::vector<Mount> before = mounts();
  auto table = std::make_shared<const std::vector<Mount>>(read_mounts());
  if (const std::lock_guard lock(mutex_); !table->empty()) mount_table_ = std::move(table);
  return mounts() != before;
}

std::shared_ptr<const std::vector<Mount>> SystemStorage::mount_table() const {
  const std::lock_guard lock(mutex_);
  return mount_table_;
}

}  // namespace pagewarm::storage
