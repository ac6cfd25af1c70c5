#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "readahead/schedule/env.h"
#include "readahead/schedule/read_slots.h"

namespace pagewarm::engine {

/// How a reader's own read went, as far as that is known.
struct Timing {
  storage::Residency residency = storage::Residency::unknown;
  std::optional<Duration> wait;  ///< The longest that it went without a byte.
  std::optional<Duration> took;  ///< From the open, or the request, to the last byte.
};

enum class Audience { own_readers, neighbours };
enum class Helps { everyone, own_readers, nobody };

/// What the engine has learnt of one mount: a share, a local disk, or one disk of a union.
class Disk {
 public:
  Disk(storage::Mount mounted, const Limits& limits, TimePoint now)
      : mount(std::move(mounted)), slots(limits.reads_at_once), last_io(now), last_use(now) {}

  /// Whether a warmed file's cache may go unless the file stays open.
  [[nodiscard]] bool needs_open_files() const { return mount.retention() != storage::Retention::kept; }
  [[nodiscard]] bool is_slow(const Timing& timing) const;
  /// Of a file that we had just opened.
  void note_first_read(Duration took) { first_read_ = std::min(took, first_read_.value_or(took) * 9 / 8); }

  /// A page that was warmed has turned out slow for its reader, or quick. This is the one test of whether warming
  /// helps: mounts stack, and their options do not show what another program's open does to the cache.
  void note_warmed_page(Audience audience, bool was_slow, TimePoint now);
  /// Where it has not helped it is tried again now and then, in case the mount was only having a bad minute.
  [[nodiscard]] bool is_worth_warming(Audience audience, TimePoint now) const;
  /// Lately more warmed pages were slow than quick.
  [[nodiscard]] bool is_in_doubt(Audience audience) const { return benefit(audience).doubt > 0; }
  [[nodiscard]] Helps helps() const;
  /// What is wrong and what to change, unless it helps everyone.
  [[nodiscard]] std::optional<std::string> advice() const;
  [[nodiscard]] std::optional<std::string> obstacle_to_holding() const;

  /// A read that began after the disk had been `idle` has come back from it. True if that shows a new wake-up.
  bool note_io(Duration idle, Duration took, TimePoint now);
  /// How far ahead of a reader pages have to be safe, in case the disk is asleep.
  [[nodiscard]] Duration horizon() const { return wake_time * 3 / 2 + 2s; }
  /// Pages that were on loan have been used, or have cost nothing.
  void repay(int pages = 1) { loans = std::max(loans - pages, 0); }

  const storage::Mount mount;
  ReadSlots slots;
  int loans = 0;
  TimePoint last_loan;
  TimePoint last_io;   ///< When a read was last seen to reach the disk.
  TimePoint last_use;  ///< When anyone last read or wrote there, which may have reached it.
  TimePoint sweep_ends;
  TimePoint began_waking, awoke;
  Duration wake_time = 15s;
  std::optional<bool> shows_residency, holds;  ///< As last seen.

 private:
  struct Benefit {
    int doubt = 0;
    bool is_lacking = false;
    TimePoint next_trial;
  };
  [[nodiscard]] const Benefit& benefit(Audience audience) const {
    return benefits_[static_cast<std::size_t>(audience)];
  }

  std::array<Benefit, 2> benefits_;
  std::optional<Duration> first_read_;  ///< About the least that one has taken lately.
};
using DiskPtr = std::shared_ptr<Disk>;

/// A record for each mount. A new mount at the same point gets a new one, and reads that are stuck stay with the old.
class Disks {
 public:
  explicit Disks(Env& env) : env_(env) {}

  [[nodiscard]] DiskPtr of(const Path& path) { return of(*env_.mount_of(path)); }
  DiskPtr of(const storage::Mount& mount);
  [[nodiscard]] const std::map<std::string, DiskPtr>& all() const { return disks_; }

  void note_use(Disk& disk);
  [[nodiscard]] bool is_awake(const Disk& disk) const { return env_.now() - disk.last_use < env_.policy.awake_for; }
  [[nodiscard]] bool is_any_awake() const;
  /// When a disk last came into use after a time in which it may have slept.
  [[nodiscard]] TimePoint last_awakening() const { return last_awakening_; }
  /// As an earlier run measured it.
  void set_wake_time(const std::string& point, Duration time);

 private:
  Env& env_;
  std::map<std::string, DiskPtr> disks_;  ///< By point.
  std::map<std::string, Duration> wake_times_;
  TimePoint last_awakening_;
};

}  // namespace pagewarm::engine
