#pragma once

#include <memory>
#include <optional>
#include <string>

#include "daemon/api/status.h"
#include "daemon/loop/storage_pools.h"
#include "daemon/scan/scanner.h"
#include "daemon/warm/warmer.h"
#include "readahead/library/library.h"
#include "readahead/storage/system_storage.h"

namespace pagewarm::watch {

/// Watch mode: reads ahead for other programs on this machine, going by the files that they read. It also tells the
/// scanner what is added, renamed and deleted. Loop thread only; no call blocks.
class Watcher {
 public:
  struct Options {
    bool on = true;
  };

  /// If the kernel refuses inotify it stays off, and `status` says why.
  Watcher(loop::Loop& loop, loop::StoragePools& pools, storage::SystemStorage& storage, library::Library& library,
          scan::Scanner& scanner, warm::Warmer& warmer, Options options);
  ~Watcher();

  /// Renews the watches at and below the change's folder.
  void mount_changed(const storage::MountChange& change);

  /// The first scan's folders have their watches, or watch mode is off.
  [[nodiscard]] bool ready() const;
  [[nodiscard]] api::WatchStatus status() const;

 private:
  class Events;
  std::unique_ptr<Events> events_;  ///< Null while off.
  std::optional<std::string> refusal_;
};

}  // namespace pagewarm::watch
