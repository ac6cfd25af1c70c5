#pragma once

#include <array>
#include <cerrno>
#include <memory>
#include <optional>

#include "readahead/deck/start.h"

namespace pagewarm::engine {

/// A place in the deck, and what has been worked out and held for it since the daemon started.
struct Entry {
  Place place;
  std::uint64_t stream = 0;  ///< That moves it.
  bool has_sought_origin = false;
  bool is_playing = false;  ///< By its server's word, so its position will not last.
  bool may_wake = false;    ///< It is worth waking a disk for, once.

  // From the ranking.
  std::size_t burst = 1, later = 0;  ///< How many places were read one straight after another, and how many after it.
  Duration inherited{};              ///< Attention from its origin.
  PlaceId successor = 0;             ///< That has carried on from it.
  double odds = 0, chance = 0;
  bool is_left_out = false;               ///< It is worth holding, and there is no room.
  std::array<bool, tier_count> wanted{};  ///< By the ranking. Until it is planned, the core stands for all.

  StartPtr start;
  std::array<std::shared_ptr<Hold>, tier_count> holds;
  DiskPtr disk;  ///< When it was last worked on.

  bool is_stale = true;  ///< Its position or its files have changed since it was planned.
  TimePoint moved, rehearsed, checked;
  int failures = 0;  ///< In a row.
  std::optional<Error> failure;

  [[nodiscard]] bool waits_for_a_disk() const { return failure && failure->code == EWOULDBLOCK; }
  [[nodiscard]] bool lacks(std::size_t tier) const {
    return wanted[tier] && !holds[tier] && (!start || !start->tiers[tier].empty());
  }
  [[nodiscard]] bool lacks_any() const { return lacks(core_tier) || lacks(ahead_tier) || lacks(behind_tier); }
  /// The chapter that would be started.
  [[nodiscard]] const Path& chapter() const { return start ? start->here.chapter : place.chapter; }
};
using EntryPtr = std::shared_ptr<Entry>;

}  // namespace pagewarm::engine
