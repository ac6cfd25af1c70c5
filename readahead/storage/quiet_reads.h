#pragma once

#include <linux/aio_abi.h>
#include <sys/types.h>

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

namespace pagewarm::storage {

/// Reads that raise no IN_ACCESS, so that a daemon watching the library never takes warming for a reader.
///
/// They go through `io_submit`, which on a file without O_DIRECT is an ordinary blocking read through the page cache,
/// less the notification. Faulting a mapping in is as quiet, but NFS and SMB ask the server from within `mmap`, holding
/// the process's address-space lock: one outage would then stop every thread, the loop's too. Any thread.
class QuietReads {
 public:
  QuietReads() = default;
  QuietReads(const QuietReads&) = delete;
  ~QuietReads();

  /// What `pread` would return, but an error as its negative number. Nothing where the kernel, its seccomp filter or
  /// the file system cannot do it.
  [[nodiscard]] std::optional<ssize_t> read(int fd, std::span<char> out, std::uint64_t offset);

 private:
  [[nodiscard]] aio_context_t take_context();

  std::mutex mutex_;
  std::vector<aio_context_t> idle_;  ///< Reused, as ending one takes tens of milliseconds.
};

}  // namespace pagewarm::storage
