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
  std::uint64_t stream = 0;        ///< That moves it.
  bool has_sought_origin = false;  ///< Places has looked for an earlier place at which this one's stream began.
  bool is_playing = false;         ///< By its server's word, so its position will not last.
  TimePoint may_wake_until;        ///< Someone has just named it or stopped there, so it is worth one wake-up.

  // From the ranking.
  std::size_t burst = 1;  ///< How many places were read one straight after another, with this one among them...
  std::size_t later = 0;  ///< ...and how many of those after it.
  Duration inherited{};   ///< Attention from its origin.
  PlaceId successor = 0;  ///< That has carried on from it.
  double odds = 0, chance = 0;
  std::uint64_t guessed_bytes = 0;  ///< Of its core, until it is planned.
  bool awaits_ranking = false;      ///< It has been planned since, so `wanted` may rest on a wrong size.
  /// The tiers that are worth their bytes, and those of them that fit. Until it is planned, the core stands for all.
  std::array<bool, tier_count> worthwhile{}, wanted{};

  StartPtr start;
  std::array<std::shared_ptr<Hold>, tier_count> holds;
  std::array<std::size_t, tier_count> descriptors{};  ///< That each took when it was last held.
  DiskPtr disk;                                       ///< When it was last worked on.

  bool is_stale = true;  ///< Its position or its files have changed since it was planned.
  bool has_changed_files = false;
  TimePoint moved, rehearsed, checked;
  int failures = 0;  ///< In a row.
  std::optional<Error> failure;

  [[nodiscard]] bool is_left_out() const { return worthwhile[core_tier] && !wanted[core_tier]; }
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
