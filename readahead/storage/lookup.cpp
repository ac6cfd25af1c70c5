#include "readahead/storage/lookup.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstdint>
#include <filesystem>

namespace pagewarm::storage {
namespace {

Descriptor open_resolving(const std::string& location, int flags, std::uint64_t resolve) {
  open_how how{.flags = static_cast<std::uint64_t>(flags | O_CLOEXEC), .resolve = resolve};
  return Descriptor(static_cast<int>(syscall(SYS_openat2, AT_FDCWD, location.c_str(), &how, sizeof how)));
}

bool leads_nowhere(int code) { return code == ENOENT || code == ENOTDIR || code == ELOOP || code == EACCES; }

}  // namespace

Descriptor open_without_links(const std::string& location, int flags) {
  return open_resolving(location, flags, RESOLVE_NO_SYMLINKS);
}

std::string handle_of(const Descriptor& fd) { return fmt::format("/proc/self/fd/{}", fd.get()); }

Lookup look_up(const std::string& location) {
  Descriptor pin = open_without_links(location, O_PATH);
  if (pin) return {std::move(pin)};
  // An old seccomp filter refuses the call with EPERM.
  if (errno != ENOSYS && errno != EPERM) return {.met_link = errno == ELOOP};
  pin.reset(::open(location.c_str(), O_PATH | O_CLOEXEC));
  std::error_code ignored;
  if (pin && std::filesystem::read_symlink(handle_of(pin), ignored) != location) return {.met_link = true};
  return {std::move(pin)};
}

Lookup look_up_cached(const std::string& location) {
  // The kernel also gives up when a mount or a rename anywhere on the machine crosses the lookup.
  for (int tries = 0; tries < 2; ++tries) {
    Descriptor pin = open_resolving(location, O_PATH, RESOLVE_NO_SYMLINKS | RESOLVE_CACHED);
    if (pin) return {std::move(pin)};
    if (leads_nowhere(errno)) return {.met_link = errno == ELOOP};
  }
  return {.is_known = false};
}

void keep_lookup(const std::string& location) {
  const Lookup cached = look_up_cached(location);
  // The pin marks what was found, and a name keeps its parents.
  if (cached.pin || !cached.is_known || cached.met_link) return;
  // A lookup that fails takes no reference and leaves no mark, unless it has passed through one of /proc's links.
  struct stat ignored{};
  fstatat(AT_FDCWD, ("/proc/self/root" + location).c_str(), &ignored, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT);
}

}  // namespace pagewarm::storage
