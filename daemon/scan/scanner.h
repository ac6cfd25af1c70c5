#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "daemon/api/status.h"
#include "daemon/loop/handles.h"
#include "daemon/loop/storage_pools.h"
#include "readahead/library/library.h"
#include "readahead/storage/mount_point.h"

namespace pagewarm::trace {
class Tracer;
}

namespace pagewarm::scan {

class RootScanner;

/// Keeps the library's index up to date, and each root on its own. It starts a full scan when it is made. After that it
/// touches the library only for series that are being read, for a root that is away, and when told to below.
/// Loop thread only; no call blocks.
class Scanner {
 public:
  struct Options {
    Duration check_interval = 300s;  ///< Zero is never.
    /// The series that readers have been in within the last `window`.
    std::function<std::vector<storage::Path>(Duration window)> series_being_read;
    Duration first_retry = 500ms;  ///< For a root that is away. It doubles.
    /// Where a root is on this machine, for messages. Without it they use its name in the library.
    std::function<std::optional<std::string>(const storage::Path& root)> location_of;
  };
  /// `folder` is a root after a full scan, and otherwise what was checked, rescanned or mounted on. `changed` is for
  /// the whole of that scan, which may have covered several folders.
  using Listener = std::function<void(const storage::Path& folder, bool changed)>;

  Scanner(loop::Loop& loop, loop::StoragePools& pools, storage::Storage& storage, library::Library& library,
          trace::Tracer& tracer, Options options);
  ~Scanner();

  /// Every root has been scanned or found to be in trouble, and at least one can be served.
  [[nodiscard]] bool ready() const;
  /// `folder` is the root's path in the library: empty when it is the only one.
  [[nodiscard]] std::vector<api::RootStatus> status() const;

  /// Something was added to, renamed in or removed from `folder`: lists it again, and scans what is new in it.
  /// Calls that come close together share one scan.
  void rescan(const storage::Path& folder);
  /// Scans every root again, as after lost events.
  void rescan_all();
  /// Scans what is at and below a mount that has come or gone, and nothing else.
  void mount_changed(const storage::MountChange& change);
  /// A request for `path` failed: looks whether its root is still there, at most every few seconds.
  void request_failed(const storage::Path& path);
  /// Someone has read `path`. If its root was last found away or empty, that is worth another look.
  void in_use(const storage::Path& path);

  /// `listener` is called after each scan, once the index has its results.
  void after_each_scan(Listener listener);
  /// `listener` is called while a root or a mount is being scanned, with folders that hold no others. They have just
  /// been looked up, so for a moment another look costs a share nothing.
  void on_leaves(std::function<void(const std::vector<storage::Path>&)> listener) { on_leaves_ = std::move(listener); }

 private:
  [[nodiscard]] RootScanner* root_holding(const storage::Path& path) const;
  void check_series();

  const Options options_;
  std::vector<Listener> listeners_;
  std::function<void(const std::vector<storage::Path>&)> on_leaves_;
  std::vector<std::unique_ptr<RootScanner>> roots_;
  loop::Timer check_timer_, release_timer_;
};

}  // namespace pagewarm::scan
