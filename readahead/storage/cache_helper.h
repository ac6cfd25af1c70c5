#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/helper_process.h"
#include "base/time.h"
#include "readahead/storage/storage.h"

namespace pagewarm::storage {

/// A file, and the memory pages of it to report on.
struct CacheWatch {
  struct Arm {
    std::uint32_t sentinel = 0;
    /// Arming a cold one would read it, so where the kernel does not say what is cached, the caller has to.
    bool is_believed_cached = false;
  };

  std::uint64_t key = 0;  ///< The same for as long as the file and its sentinels are.
  Path path;
  std::shared_ptr<File> file;  ///< Null if it is to be opened.
  std::shared_ptr<const std::vector<std::uint64_t>> sentinels;
  bool wants_residency = false;
  std::vector<Arm> arms;  ///< Those whose use the next report is to show.
};

struct CacheReport {
  struct Sentinel {
    bool is_resident = false;
    bool was_mapped = false;     ///< It has stayed in memory since it was armed.
    bool is_referenced = false;  ///< Some process has read it since the last report.
    bool is_mapped = false;      ///< It is armed now.
  };

  bool knows_residency = false;
  std::vector<Sentinel> sentinels;  ///< Empty if the file cannot be mapped.
};

/// Unix sockets that nobody reads, with a reference to one byte of each held memory page in their queues. The kernel
/// cannot drop those pages from its cache while this lives, and no file stays open for it.
struct HeldPages {
  std::vector<Descriptor> sockets;   ///< Each takes about 30 MB under the usual `wmem_max`.
  Descriptor sender;                 ///< The other end of the last. Closing it lets nothing go.
  int send_buffer_bytes = 16 << 20;  ///< What each asks for. The kernel gives no more than `wmem_max`.
};

/// Sees which parts of a file other programs read, and keeps parts in memory, with no privilege and no inotify event.
///
/// Both need the file mapped, and on NFS and SMB `mmap` can hang with the whole address space locked. So they are done
/// in a child process, which is started on demand and killed if it does not answer. Any thread; calls block.
class CacheHelper {
 public:
  /// `program` must call `run_if_asked` first thing.
  explicit CacheHelper(Storage& storage, std::string program = "/proc/self/exe")
      : storage_(storage), program_(std::move(program)) {}

  /// Does not return if this process is the child.
  static void run_if_asked(std::span<char* const> arguments);

  /// A mapping keeps its file open, until a call that does not name it.
  Result<std::vector<CacheReport>> inspect(const std::vector<CacheWatch>& watches);

  /// Adds the extent to `held`. What is not cached is read one memory page at a time, which is slow. With
  /// `only_if_cached` that is a failure instead, wherever the kernel says what is cached.
  Result<> hold(const File& file, Extent extent, HeldPages& held, bool only_if_cached = false);
  /// False where a seccomp filter refuses `vmsplice`. Holding then raises IN_ACCESS.
  [[nodiscard]] static bool holds_quietly();

  /// Ends the child, for good. Any thread.
  void stop();

 private:
  using Words = std::vector<std::uint64_t>;

  Result<> start();
  Result<Words> call(const Words& request, std::span<const int> descriptors = {});

  Storage& storage_;
  const std::string program_;

  std::mutex calling_;
  std::map<std::uint64_t, std::shared_ptr<File>> mapped_;
  std::optional<TimePoint> failed_;

  std::mutex replacing_;  ///< Guards the next two against `stop`.
  std::unique_ptr<HelperProcess> child_;
  bool is_stopped_ = false;
};

}  // namespace pagewarm::storage
