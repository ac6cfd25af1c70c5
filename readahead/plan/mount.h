#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "readahead/plan/read_slots.h"
#include "readahead/storage/mount.h"
#include "readahead/storage/storage.h"

namespace pagewarm::plan {

/// How a reader's own read went, as far as that is known.
struct Timing {
  storage::Residency residency = storage::Residency::unknown;
  std::optional<Duration> wait;  ///< The longest that it went without a byte.
  std::optional<Duration> took;  ///< From the open to the last byte.
};

enum class Audience { own_readers, neighbours };
enum class Helps { everyone, own_readers, nobody };

/// What the engine has learnt of one mount.
class Mount {
 public:
  /// The pages that unproven readers may have had warmed, all together, and not used.
  static constexpr int max_allowance = 48;

  explicit Mount(std::optional<std::size_t> fixed_limit) : slots(fixed_limit) {}

  [[nodiscard]] const storage::Mount& info() const { return info_; }
  /// Something else is mounted here now.
  void replace(storage::Mount info);
  /// Counts those.
  [[nodiscard]] std::uint64_t mounting() const { return mounting_; }
  /// Whether a warmed file's cache may go unless the file stays open.
  [[nodiscard]] bool needs_open_files() const { return info_.retention() != storage::Retention::kept; }

  [[nodiscard]] bool is_slow(const Timing& timing) const;
  /// Of a file that we had just opened.
  void note_first_read(Duration took) { first_read_ = std::min(took, first_read_.value_or(took) * 9 / 8); }

  /// A page that was warmed has turned out slow for its reader, or quick. This is the one test of whether warming
  /// helps: mounts stack, and neither their options nor our own re-reads show what another program's open does to the
  /// cache.
  void note_warmed_page(Audience audience, bool was_slow, TimePoint now);
  /// Where it has not helped it is tried again now and then, in case the mount was only having a bad minute.
  [[nodiscard]] bool is_worth_warming(Audience audience, TimePoint now) const;
  /// Lately more warmed pages were slow than quick.
  [[nodiscard]] bool is_in_doubt(Audience audience) const { return benefit(audience).doubt > 0; }
  [[nodiscard]] Helps helps() const;
  /// What is wrong and what to change, unless it helps everyone.
  [[nodiscard]] std::optional<std::string> advice() const;
  /// Why pages cannot be kept on deck here.
  [[nodiscard]] std::optional<std::string> obstacle_to_holding() const;

  /// For how long no read has reached the storage.
  [[nodiscard]] Duration idle_for(TimePoint now) const { return now - last_io; }
  /// A read that began after `idle` has come back from the storage. True if it had to wake the disks.
  bool note_io(Duration idle, Duration took, TimePoint now);
  /// How far ahead of a reader pages have to be safe, in case the disks are asleep.
  [[nodiscard]] Duration horizon() const { return wake_time * 3 / 2 + 2s; }

  /// What a reader would have waited for, going by read-ahead's own reads.
  [[nodiscard]] Duration time_for_a_cold_page(std::uint64_t bytes, bool needs_a_seek) const;
  /// One of those, with the bytes that all of them together got while it lasted: they share the link.
  void note_read(Duration took, std::uint64_t bytes_meanwhile, bool was_a_seek, TimePoint now);

  /// Pages that were on loan have been used, have cost nothing, or are a proven reader's now.
  void refund(int pages = 1) { allowance = std::min(allowance + pages, max_allowance); }

  ReadSlots slots;
  int allowance = max_allowance;
  TimePoint last_loan;  ///< When the allowance was last asked for.
  TimePoint last_io, last_wake, last_miss;
  TimePoint last_demand;  ///< When a read for someone, and not for the deck, last reached the storage.
  Duration wake_time = 15s;
  std::optional<std::string> refusal_to_hold;
  std::optional<bool> shows_residency;  ///< At the latest inspection.

 private:
  struct TimedRead {
    Duration took;
    std::uint64_t bytes;
  };
  struct Benefit {
    int doubt = 0;
    bool is_lacking = false;
    TimePoint next_trial;
  };

  [[nodiscard]] const Benefit& benefit(Audience audience) const {
    return benefits_[static_cast<std::size_t>(audience)];
  }

  storage::Mount info_;
  std::uint64_t mounting_ = 0;
  std::array<Benefit, 2> benefits_;
  std::optional<Duration> first_read_;        ///< About the least that one has taken lately.
  std::vector<TimedRead> seeks_, transfers_;  ///< The latest few since the disks woke.
};

}  // namespace pagewarm::plan
