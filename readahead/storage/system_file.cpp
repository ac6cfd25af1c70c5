#include "readahead/storage/system_file.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>

#include "readahead/storage/mapping.h"

namespace pagewarm::storage {
namespace {

/// The most that one POSIX_FADV_WILLNEED is sure to cover.
constexpr std::uint64_t request_bytes = 128 << 10;

std::int64_t nanoseconds_in(const auto& time) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
}

}  // namespace

Attributes attributes_of(const struct stat& status) {
  const Type other = S_ISDIR(status.st_mode) ? Type::folder : Type::other;
  return {.type = S_ISREG(status.st_mode) ? Type::file : other,
          .size = static_cast<std::uint64_t>(status.st_size),
          .modified_ns = nanoseconds_in(status.st_mtim),
          .changed_ns = nanoseconds_in(status.st_ctim),
          .device = status.st_dev,
          .inode = status.st_ino};
}

SystemFile::SystemFile(FileServices& services, Path path, Opened opened, const struct stat& status,
                       std::shared_ptr<const Mount> mount)
    : services_(services),
      path_(std::move(path)),
      location_(std::move(opened.location)),
      fd_(std::move(opened.fd)),
      attributes_(attributes_of(status)),
      links_(status.st_nlink),
      mount_(std::move(mount)) {}

SystemFile::~SystemFile() { services_.closing(path_, std::move(fd_)); }

bool SystemFile::was_rewritten() const {
  const auto differs = [this](std::uint64_t size, const auto& modified, const auto& changed, std::uint64_t links) {
    if (size != attributes_.size || nanoseconds_in(modified) != attributes_.modified_ns) return true;
    return links == links_ && nanoseconds_in(changed) != attributes_.changed_ns;
  };
  if (struct statx now{}; statx(fd_.get(), "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_BASIC_STATS, &now) == 0) {
    return differs(now.stx_size, now.stx_mtime, now.stx_ctime, now.stx_nlink);
  }
  struct stat now{};
  return fstat(fd_.get(), &now) == 0 && differs(now.st_size, now.st_mtim, now.st_ctim, now.st_nlink);
}

Result<> SystemFile::warm(Extent extent) {
  extent = within_file(extent);
  request(extent);
  const auto scratch = std::make_unique_for_overwrite<char[]>(request_bytes);
  for (std::uint64_t at = extent.offset; at < extent.end(); at += request_bytes) {
    const auto got = read(at, {scratch.get(), static_cast<std::size_t>(std::min(request_bytes, extent.end() - at))});
    if (!got) return fail(got.error());
  }
  return {};
}

Residency SystemFile::residency(Extent extent) {
  extent = within_file(extent);
  if (extent.length == 0) return Residency::warm;
  // ZFS caches outside the page cache, and an overlay's pages belong to the file in the layer below.
  if (mount_->type == "zfs" || mount_->type == "overlay") return Residency::unknown;
  constexpr long cachestat = 451;  // Linux 6.5, and newer than Debian 12's headers.
  const std::uint64_t range[] = {extent.offset, extent.length};
  struct {
    std::uint64_t cached, dirty, writeback, evicted, recently_evicted;
  } counts{};
  if (syscall(cachestat, fd_.get(), range, &counts, 0) != 0) return Residency::unknown;
  return counts.cached >= memory_pages_in(extent) ? Residency::warm : Residency::cold;
}

void SystemFile::evict(Extent extent) {
  extent = within_file(extent);
  if (extent.length == 0) return;
  // The kernel spares the memory pages that a range covers only in part.
  const auto unit = static_cast<std::uint64_t>(getpagesize());
  const std::uint64_t first = extent.offset / unit * unit;
  const std::uint64_t end = (extent.end() + unit - 1) / unit * unit;
  posix_fadvise(fd_.get(), static_cast<off_t>(first), static_cast<off_t>(end - first), POSIX_FADV_DONTNEED);
}

Extent SystemFile::within_file(Extent extent) const {
  const std::uint64_t offset = std::min(extent.offset, attributes_.size);
  return {offset, std::min(extent.length, attributes_.size - offset)};
}

void SystemFile::request(Extent extent) {
  // From now on it is told what to fetch, and is to guess at nothing more.
  if (!was_requested_.exchange(true)) posix_fadvise(fd_.get(), 0, 0, POSIX_FADV_RANDOM);
  extent = within_file(extent);
  for (std::uint64_t at = extent.offset; at < extent.end(); at += request_bytes) {
    const auto length = static_cast<off_t>(std::min(request_bytes, extent.end() - at));
    posix_fadvise(fd_.get(), static_cast<off_t>(at), length, POSIX_FADV_WILLNEED);
  }
}

Result<std::size_t> SystemFile::read(std::uint64_t offset, std::span<char> out) {
  std::size_t filled = 0;
  while (filled < out.size()) {
    const ssize_t got = read_once(offset + filled, out.subspan(filled));
    if (got == -EINTR) continue;
    if (got == -ESTALE) services_.saw_stale_handle = true;
    if (got < 0) return fail_errno(static_cast<int>(-got), "read " + path_.text());
    if (got == 0) break;
    filled += got;
  }
  services_.read_calls.fetch_add(1, std::memory_order_relaxed);
  services_.read_bytes.fetch_add(filled, std::memory_order_relaxed);
  return filled;
}

// An error comes as its negative number.
ssize_t SystemFile::read_once(std::uint64_t offset, std::span<char> out) {
  if (const auto quietly = services_.quiet_reads.read(fd_.get(), out, offset)) return *quietly;
  const OwnCalls::Scope reading(services_.own_calls, location_, OwnCalls::Call::read);
  const ssize_t got = pread(fd_.get(), out.data(), out.size(), static_cast<off_t>(offset));
  return got < 0 ? -errno : got;
}

}  // namespace pagewarm::storage
