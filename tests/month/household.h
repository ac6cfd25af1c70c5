#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "readahead/schedule/policy.h"

namespace pagewarm::month {

struct Month {
  std::string set = "a";
  unsigned seed = 1;
  std::size_t titles = 1;  ///< For each program: one or two.
  std::uint64_t deck_mb = 256;
  engine::Policy policy;
};

struct Score {
  /// Of the starts that carry on from an earlier sitting and find the disk asleep.
  struct Starts {
    std::size_t all = 0, waited = 0;
    std::size_t unavoidable = 0;  ///< Would wait even for a deck of this size that knew the future.

    [[nodiscard]] double share_at_once() const { return 1 - static_cast<double>(waited) / static_cast<double>(all); }
    [[nodiscard]] double best_share() const { return 1 - static_cast<double>(unavoidable) / static_cast<double>(all); }
  };

  std::map<std::string, Starts> by_program;
  Starts placed;                   ///< But for those in the middle of a film that a server had read to its end at once.
  Starts unplaced;                 ///< Those: their reads say nothing, and only the server can.
  std::uint64_t read_in_vain = 0;  ///< Bytes that the engine fetched, and that were evicted unread.
  std::size_t wake_ups_caused = 0;
  std::size_t miscounted = 0;  ///< How far the engine's own count of starts that waited is from the truth.
};

/// Thirty days of a household, with no server's help. Each program's sittings come one to four days apart, and every
/// night brings a chore. The cache is lost in between, and the disks sleep after 15 minutes.
[[nodiscard]] Score live_through(const Month& month);

}  // namespace pagewarm::month
