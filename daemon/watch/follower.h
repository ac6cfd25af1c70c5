#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <unordered_map>

#include "daemon/api/status.h"
#include "daemon/loop/handles.h"
#include "daemon/loop/storage_pools.h"
#include "daemon/warm/warmer.h"
#include "readahead/plan/neighbours.h"
#include "trace/tracer.h"

namespace pagewarm::watch {

/// Follows other programs through the library's pages and one-file chapters, and moves their readers. Only a read moves
/// anyone: an open alone is what another daemon's warming looks like. Loop thread only.
class Follower {
 public:
  /// `settled_in` is given a page when its reader has earned the next chapter too.
  Follower(loop::Loop& loop, loop::StoragePools& pools, warm::Warmer& warmer, trace::Tracer& tracer,
           std::function<void(const storage::Path&)> settled_in);

  void opened(const storage::Path& file, TimePoint now);
  void read(const storage::Path& file, TimePoint now);
  void closed(const storage::Path& file);
  void listed(const storage::Path& folder, TimePoint now);

  [[nodiscard]] bool is_sweeping() const { return neighbours_.is_sweeping(); }
  /// With only what concerns neighbours filled in.
  [[nodiscard]] api::WatchStatus status() const;

 private:
  /// An open that no read has followed yet.
  struct Open {
    TimePoint at;
    bool warmed = false, closed = false;
  };
  /// Read-ahead gives way while one of these lasts.
  struct Wait {
    TimePoint until;
    std::shared_ptr<void> right_of_way;
  };

  void give_way(const storage::Path& file, TimePoint now);
  void give_way_in(std::string_view chapter, TimePoint now);
  void note_seen(const storage::Path& file, const trace::Seen& line, TimePoint now);
  void carry_out(const plan::Neighbours::Verdict& verdict, TimePoint now);
  void report(const plan::Sweep& sweep, TimePoint now);
  void keep_time();
  void tick();

  loop::StoragePools& pools_;
  warm::Warmer& warmer_;
  trace::Tracer& tracer_;
  const std::function<void(const storage::Path&)> settled_in_;
  loop::Timer timer_;

  plan::Neighbours neighbours_;
  std::unordered_map<storage::Path, Open> opens_;
  std::unordered_map<storage::Path, Wait> waits_;
  std::uint64_t cold_opens_unread_ = 0;
  std::uint64_t seen_ = 0, sweeps_ = 0;
  storage::Path last_seen_;
  TimePoint last_seen_at_;
};

}  // namespace pagewarm::watch
