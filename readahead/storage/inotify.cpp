#include "readahead/storage/inotify.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/inotify.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <utility>

namespace pagewarm::storage {
namespace {

using EventKind = Inotify::Kind;

constexpr std::uint32_t arrivals = IN_CREATE | IN_MOVED_TO, departures = IN_DELETE | IN_MOVED_FROM;
constexpr std::array<std::pair<std::uint32_t, EventKind>, 9> event_kinds{{
    {IN_ACCESS, EventKind::read},
    {IN_OPEN, EventKind::opened},
    {IN_CLOSE_NOWRITE, EventKind::closed},
    {IN_CLOSE_WRITE, EventKind::written},
    {arrivals, EventKind::appeared},
    {departures, EventKind::vanished},
    {IN_ATTRIB, EventKind::attributes_changed},
    {IN_IGNORED, EventKind::watch_ended},
    {IN_UNMOUNT, EventKind::unmounted},
}};

Inotify::Event event_from(const inotify_event& header, const char* name) {
  const auto known = std::ranges::find_if(event_kinds, [&](const auto& each) { return header.mask & each.first; });
  return {.watch = header.wd,
          .kind = known == event_kinds.end() ? EventKind::overflow : known->second,
          .is_folder = (header.mask & IN_ISDIR) != 0,
          .name = {name, strnlen(name, header.len)},
          .cookie = header.cookie};
}

/// The kernel merges equal events only when nothing comes between them, so two busy readers make a flood.
class RepeatedReads {
 public:
  bool is_repeat(const Inotify::Event& event) {
    Inotify::Event& slot = slots_[(std::hash<std::string_view>{}(event.name) + event.watch) % slots_.size()];
    const bool repeat = event.kind == EventKind::read && slot.kind == event.kind && slot.watch == event.watch &&
                        slot.name == event.name;
    slot = event;
    return repeat;
  }

 private:
  std::array<Inotify::Event, 64> slots_;
};

std::size_t sysctl_value(const char* file, std::size_t otherwise) {
  std::size_t number = 0;
  return std::ifstream(file) >> number ? number : otherwise;
}

}  // namespace

Result<Inotify> Inotify::create() {
  Descriptor fd(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  if (fd) return Inotify(std::move(fd));
  if (errno != EMFILE) return fail_errno(errno, "start inotify");
  return fail(Fault::overloaded,
              "this user has no inotify instance left; on the host, run: sysctl fs.inotify.max_user_instances=1024");
}

Result<int> Inotify::add(const std::string& location) const {
  return add(location, IN_ACCESS | IN_OPEN | IN_CLOSE | arrivals | departures | IN_ONLYDIR);
}

Result<int> Inotify::add_file(const std::string& location) const { return add(location, IN_ATTRIB); }

Result<int> Inotify::add(const std::string& location, std::uint32_t mask) const {
  const int watch = inotify_add_watch(fd_.get(), location.c_str(), mask);
  if (watch >= 0) return watch;
  if (errno == ENOSPC) return fail(Fault::overloaded, "this user has no inotify watch left");
  return fail_errno(errno, "watch " + location);
}

void Inotify::remove(int watch) const { inotify_rm_watch(fd_.get(), watch); }

bool Inotify::drain(const std::function<void(const Event&)>& each) const {
  constexpr int max_reads = 8;
  std::array<char, 64 << 10> buffer;
  for (int reads = 0; reads < max_reads; ++reads) {
    const ssize_t size = ::read(fd_.get(), buffer.data(), buffer.size());
    if (size <= 0) return true;
    RepeatedReads repeats;
    for (const char* at = buffer.data(); at < buffer.data() + size;) {
      inotify_event header;
      std::memcpy(&header, at, sizeof header);
      const Event event = event_from(header, at + sizeof header);
      at += sizeof header + header.len;
      if (!repeats.is_repeat(event)) each(event);
    }
    if (buffer.size() - size >= sizeof(inotify_event) + NAME_MAX + 1) return true;
  }
  return false;
}

bool loses_watches(const Mount& mount) { return mount.type == "cifs" || mount.type == "smb3"; }

Descriptor pin_folder(const std::string& location) {
  return Descriptor(::open(location.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
}

std::shared_ptr<void> InodePins::pin(int fd, const Mount& mount) {
  const std::string handle = fmt::format("/proc/self/fd/{}", fd);
  if (loses_watches(mount)) return std::make_shared<Descriptor>(::open(handle.c_str(), O_PATH | O_CLOEXEC));
  if (!mount.is_fuse()) return nullptr;
  // A watch keeps the inode, and unlike any descriptor it stands in the way of no unmount.
  const std::lock_guard lock(mutex_);
  if (!inotify_) inotify_.reset(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  std::array<char, 4096> ignored;
  std::ignore = ::read(inotify_.get(), ignored.data(), ignored.size());
  const int watch = inotify_add_watch(inotify_.get(), handle.c_str(), IN_MOVE_SELF);
  if (watch < 0) return nullptr;
  ++uses_[watch];
  return {this, [watch](InodePins* pins) {
            const std::lock_guard guard(pins->mutex_);
            if (--pins->uses_[watch] > 0) return;
            pins->uses_.erase(watch);
            inotify_rm_watch(pins->inotify_.get(), watch);
          }};
}

std::size_t WatchLimit::share() const {
  constexpr std::size_t max_watches = 250'000;  // Each pins about a kilobyte of the kernel's memory.
  return std::min(watches / 4 * 3, max_watches);
}

std::string WatchLimit::command_to_fit(std::size_t folders) const {
  return fmt::format("sysctl {}={}", setting, std::bit_ceil(std::max(folders, watches) * 2));
}

WatchLimit read_watch_limit() {
  const WatchLimit machine{sysctl_value("/proc/sys/fs/inotify/max_user_watches", 8192), "fs.inotify.max_user_watches"};
  // A user namespace, as in a rootless container, can have a lower limit of its own.
  const WatchLimit own{sysctl_value("/proc/sys/user/max_inotify_watches", machine.watches), "user.max_inotify_watches"};
  return own.watches < machine.watches ? own : machine;
}

}  // namespace pagewarm::storage
