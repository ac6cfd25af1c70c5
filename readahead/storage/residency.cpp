#include "readahead/storage/residency.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

namespace pagewarm::storage {
namespace {

Residency by_cachestat(int fd, Extent aligned, std::size_t memory_pages) {
  constexpr long cachestat = 451;  // Linux 6.5, and newer than Debian 12's headers.
  const std::uint64_t range[] = {aligned.offset, aligned.length};
  struct {
    std::uint64_t cached, dirty, writeback, evicted, recently_evicted;
  } counts{};
  if (syscall(cachestat, fd, range, &counts, 0) != 0) return Residency::unknown;
  return counts.cached >= memory_pages ? Residency::warm : Residency::cold;
}

Residency by_mincore(int fd, Extent aligned, std::size_t memory_pages) {
  void* mapping = mmap(nullptr, aligned.length, PROT_NONE, MAP_SHARED, fd, static_cast<off_t>(aligned.offset));
  if (mapping == MAP_FAILED) return Residency::unknown;
  std::vector<unsigned char> flags(memory_pages);
  const bool answered = mincore(mapping, aligned.length, flags.data()) == 0;
  munmap(mapping, aligned.length);
  if (!answered) return Residency::unknown;
  return std::ranges::all_of(flags, [](unsigned char flag) { return (flag & 1) != 0; }) ? Residency::warm
                                                                                        : Residency::cold;
}

}  // namespace

Residency residency_of(int fd, Extent extent, const Mount& mount, uid_t owner) {
  // ZFS caches outside the page cache.
  if (mount.type == "zfs") return Residency::unknown;
  const auto unit = static_cast<std::uint64_t>(getpagesize());
  const Extent aligned{extent.offset / unit * unit, extent.length + extent.offset % unit};
  const std::size_t memory_pages = (aligned.length + unit - 1) / unit;

  // An overlay's own files are always empty of pages: only a mapping reaches the layer below.
  const Residency counted = mount.type == "overlay" ? Residency::unknown : by_cachestat(fd, aligned, memory_pages);
  if (counted != Residency::unknown) return counted;

  // mincore tells everyone but the owner "all cached". And mapping a remote file can stop the whole process: see
  // QuietReads.
  const bool truthful = geteuid() == 0 || geteuid() == owner;
  const bool safe = mount.is_fuse() || !mount.is_remote();
  return truthful && safe ? by_mincore(fd, aligned, memory_pages) : Residency::unknown;
}

}  // namespace pagewarm::storage
