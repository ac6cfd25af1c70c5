#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "daemon/loop/handles.h"
#include "daemon/loop/worker_pool.h"
#include "readahead/storage/storage.h"

namespace pagewarm::loop {

/// Each kind of work has its own workers, so that none waits behind another.
enum class Lane {
  foreground,  ///< Someone is waiting for it.
  warming,
  background,  ///< Scans, probes and watches.
  closing,
};

/// The workers that touch the library: a pool for each lane of each mount, so that one dead share stops no other.
/// Loop thread only.
class StoragePools {
 public:
  static constexpr std::size_t warming_threads = 48;

  StoragePools(Loop& loop, const storage::Storage& storage)
      : loop_(loop), storage_(storage), close_timer_(loop, [this] { close_batches(); }) {}

  /// The pool for work on `path`. It lasts as long as this object.
  [[nodiscard]] WorkerPool& at(const storage::Path& path, Lane lane);

  /// Closes a file of `path`'s mount soon, together with others: waking a worker costs more than a close does.
  void close(const storage::Path& path, Descriptor file);

  /// Ends every request's wait, because the daemon is stopping.
  void give_up();

  /// All lanes together, by mount point.
  [[nodiscard]] std::map<std::string, WorkerPool::Load> loads() const;

 private:
  struct PerMount {
    std::array<std::optional<WorkerPool>, 4> lanes;
  };

  void close_batches();

  Loop& loop_;
  const storage::Storage& storage_;
  std::map<std::string, PerMount> mounts_;
  std::map<WorkerPool*, std::vector<Descriptor>> to_close_;
  Timer close_timer_;
};

}  // namespace pagewarm::loop
