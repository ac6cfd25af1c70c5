#pragma once

#include <array>
#include <list>
#include <map>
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

/// The workers that touch the library: a pool for each lane of each mount, so that one dead share stops no other, nor
/// a new mount in its place. Loop thread only.
class StoragePools {
 public:
  static constexpr std::size_t warming_threads = 48;

  StoragePools(Loop& loop, const storage::Storage& storage)
      : loop_(loop), storage_(storage), close_timer_(loop, [this] { close_batches(); }) {}

  /// The pool for work on `mount`. Ask again for each job: once it is idle, it may pass to another mount.
  [[nodiscard]] WorkerPool& at(const storage::Mount& mount, Lane lane);
  /// The same, for the disk that holds `path` now.
  [[nodiscard]] WorkerPool& at(const storage::Path& path, Lane lane) { return at(*storage_.mount_of(path), lane); }

  /// Closes a file of `mount` soon, together with others: waking a worker costs more than a close does.
  void close(const storage::Mount& mount, Descriptor file);

  /// Ends every request's wait, because the daemon is stopping.
  void give_up();

  /// All lanes together.
  [[nodiscard]] WorkerPool::Load load(const storage::Mount& mount) const;
  /// No job waits or runs, on any mount.
  [[nodiscard]] bool is_idle() const;

 private:
  struct PerMount {
    storage::Mount mount;
    std::array<std::optional<WorkerPool>, 4> lanes;
    std::vector<Descriptor> to_close;

    [[nodiscard]] WorkerPool::Load load() const;
    [[nodiscard]] bool is_idle() const;
  };

  [[nodiscard]] PerMount& pools_for(const storage::Mount& mount);
  [[nodiscard]] WorkerPool& lane_of(PerMount& pools, Lane lane);
  void close_batches();

  Loop& loop_;
  const storage::Storage& storage_;
  /// More than one for a point only while earlier mounts there have work left.
  std::map<std::string, std::list<PerMount>> by_point_;
  Timer close_timer_;
};

}  // namespace pagewarm::loop
