#include "readahead/storage/system_file.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>

#include "readahead/storage/residency.h"

namespace pagewarm::storage {
namespace {

/// The most that one POSIX_FADV_WILLNEED is sure to cover.
constexpr std::uint64_t request_bytes = 128 << 10;

}  // namespace

Attributes attributes_of(const struct stat& status) {
  const Type other = S_ISDIR(status.st_mode) ? Type::folder : Type::other;
  return {.type = S_ISREG(status.st_mode) ? Type::file : other,
          .size = static_cast<std::uint64_t>(status.st_size),
          .modified_ns = static_cast<std::int64_t>(static_cast<std::uint64_t>(status.st_mtim.tv_sec) * 1'000'000'000 +
                                                   status.st_mtim.tv_nsec),
          .device = status.st_dev,
          .inode = status.st_ino};
}

SystemFile::SystemFile(FileServices& services, Path path, Opened opened, const struct stat& status,
                       std::shared_ptr<const Mount> mount)
    : services_(services),
      path_(std::move(path)),
      target_(std::move(opened.target)),
      fd_(std::move(opened.fd)),
      attributes_(attributes_of(status)),
      owner_(status.st_uid),
      mount_(std::move(mount)) {}

SystemFile::~SystemFile() { services_.closing(path_, std::move(fd_)); }

template <class Call>
ssize_t SystemFile::aloud(Call call) {
  const OwnCalls::Scope by_path(services_.own_calls, path_, OwnCalls::Call::read);
  std::optional<OwnCalls::Scope> by_target;
  if (target_ != path_) by_target.emplace(services_.own_calls, target_, OwnCalls::Call::read);
  const ssize_t got = call();
  return got < 0 ? -errno : got;
}

bool SystemFile::was_rewritten() const {
  struct stat status{};
  if (struct statx known{};
      statx(fd_.get(), "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_SIZE | STATX_MTIME, &known) == 0) {
    status.st_size = static_cast<off_t>(known.stx_size);
    status.st_mtim = {static_cast<time_t>(known.stx_mtime.tv_sec), static_cast<long>(known.stx_mtime.tv_nsec)};
  } else if (fstat(fd_.get(), &status) != 0) {
    return false;
  }
  const Attributes now = attributes_of(status);
  return now.size != attributes_.size || now.modified_ns != attributes_.modified_ns;
}

Result<std::size_t> SystemFile::read(std::uint64_t offset, std::span<char> out) {
  request({offset, out.size()});
  return fill(offset, out);
}

Result<> SystemFile::warm(Extent extent) {
  extent = within_file(extent);
  request(extent);
  const auto scratch = std::make_unique_for_overwrite<char[]>(request_bytes);
  for (std::uint64_t at = extent.offset; at < extent.end(); at += request_bytes) {
    const auto got = fill(at, {scratch.get(), static_cast<std::size_t>(std::min(request_bytes, extent.end() - at))});
    if (!got) return fail(got.error());
  }
  return {};
}

Result<std::size_t> SystemFile::splice(Extent extent, int pipe) {
  auto at = static_cast<loff_t>(extent.offset);
  std::size_t moved = 0;
  while (moved < extent.length) {
    const auto left = static_cast<std::size_t>(extent.length - moved);
    const ssize_t got = aloud([&] { return ::splice(fd_.get(), &at, pipe, nullptr, left, SPLICE_F_NONBLOCK); });
    if (got == -EINTR) continue;
    if (got < 0 && moved == 0) return read_failure(got);
    if (got <= 0) break;
    moved += got;
  }
  count(moved);
  return moved;
}

Residency SystemFile::residency(Extent extent) {
  extent = within_file(extent);
  return extent.length == 0 ? Residency::warm : residency_of(fd_.get(), extent, *mount_, owner_);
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
  extent = within_file(extent);
  for (std::uint64_t at = extent.offset; at < extent.end(); at += request_bytes) {
    const auto length = static_cast<off_t>(std::min(request_bytes, extent.end() - at));
    posix_fadvise(fd_.get(), static_cast<off_t>(at), length, POSIX_FADV_WILLNEED);
  }
}

Result<std::size_t> SystemFile::fill(std::uint64_t offset, std::span<char> out) {
  std::size_t filled = 0;
  while (filled < out.size()) {
    const ssize_t got = read_once(offset + filled, out.subspan(filled));
    if (got == -EINTR) continue;
    if (got < 0) return read_failure(got);
    if (got == 0) break;
    filled += got;
  }
  count(filled);
  return filled;
}

ssize_t SystemFile::read_once(std::uint64_t offset, std::span<char> out) {
  if (const auto quietly = services_.quiet_reads.read(fd_.get(), out, offset)) return *quietly;
  return aloud([&] { return pread(fd_.get(), out.data(), out.size(), static_cast<off_t>(offset)); });
}

tl::unexpected<Error> SystemFile::read_failure(ssize_t negated_errno) const {
  if (negated_errno == -ESTALE) services_.saw_stale_handle = true;
  return fail_errno(static_cast<int>(-negated_errno), "read " + path_.text());
}

void SystemFile::count(std::size_t bytes) {
  services_.read_calls.fetch_add(1, std::memory_order_relaxed);
  services_.read_bytes.fetch_add(bytes, std::memory_order_relaxed);
}

}  // namespace pagewarm::storage
