#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "daemon/api/status.h"
#include "daemon/scan/root_health.h"
#include "daemon/scan/walk_runner.h"
#include "readahead/storage/mount_point.h"
#include "trace/measure.h"
#include "trace/tracer.h"

namespace pagewarm::scan {

/// Runs one root's scans: at most one of each depth at a time, while further wishes wait and merge, and one for each
/// mount that has come or gone below it. Loop thread only.
class RootScanner {
 public:
  using Depth = library::Walk::Depth;
  struct Context {
    loop::Loop& loop;
    loop::StoragePools& pools;
    storage::Storage& storage;
    library::Index& index;
    trace::Tracer& tracer;
    Duration first_retry;
    std::function<void(const storage::Path& folder, bool changed)> scanned;
    std::function<void(const std::vector<storage::Path>&)> leaves;
  };

  /// Starts with a full scan. `name` is what messages call the root.
  RootScanner(Context context, storage::Path root, const std::string& name);

  void scan(Depth depth, const storage::Path& folder);
  /// Lists the root itself again, unless that was asked for a moment ago.
  void verify();
  /// Scans what is at and below the change's folder, which is in this root, and abandons the scans that may be stuck in
  /// what was mounted there.
  void mount_changed(const storage::MountChange& change);

  [[nodiscard]] const storage::Path& root() const { return root_; }
  /// Its first scan has ended, or is stuck.
  [[nodiscard]] bool is_settled() const { return health_.is_scanned() || is_stuck(); }
  [[nodiscard]] bool is_usable() const;
  /// It was last found missing, empty or unreadable.
  [[nodiscard]] bool is_away() const { return health_.is_scanned() && !health_.is_present(); }
  [[nodiscard]] bool shares_mount_with(const storage::Path& path) const {
    return context_.storage.mount_at(path)->is_same_as(*context_.storage.mount_at(root_));
  }
  [[nodiscard]] api::RootStatus status() const;

 private:
  struct Track {
    std::set<storage::Path> wanted;
    std::vector<storage::Path> starts;
    std::optional<WalkRunner> runner;
    std::optional<trace::Interval> measured;
    TimePoint began;
  };

  [[nodiscard]] Track& track(Depth depth) { return tracks_[static_cast<std::size_t>(depth)]; }
  [[nodiscard]] bool is_stuck() const;
  void start_wanted();
  void retry();
  void start(Track& it, Depth depth);
  void finish(Track& it, Depth depth);
  void report(Depth depth, bool full, const library::Walk::Outcome& outcome, Duration took);

  const Context context_;
  const storage::Path root_;
  RootHealth health_;
  std::array<Track, 3> tracks_;
  /// Each apart, so that a dead share holds up no other's.
  std::map<storage::Path, Track> mount_tracks_;
  loop::Timer start_timer_, rest_timer_, retry_timer_, verify_timer_;
  bool verify_again_ = false;
};

}  // namespace pagewarm::scan
