#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "readahead/deck/place.h"

namespace pagewarm::engine {

/// A start is held in these steps, each whole or not at all, and none without the first.
enum Tier : std::size_t {
  core_tier,    ///< What opens the file, and the stop itself. One cold byte of this costs the whole wake-up.
  ahead_tier,   ///< Enough to go on until the disk is awake.
  behind_tier,  ///< For someone who steps back or had paused, and a remux that begins at 0:00.
  tier_count,
};

/// The bytes that starting at a place takes. Immutable.
struct Start {
  /// The pages of one chapter that it covers.
  struct Span {
    Path chapter;
    storage::Attributes attributes;
    std::size_t pages = 0;
    std::size_t first = 0, page = 0, core_end = 0, end = 0;
  };

  Position planned_for;
  std::uint64_t size = 0;  ///< As `Files::find` gave it.
  Path series;
  Span here;
  std::optional<Span> next;       ///< For a place near the end of its chapter.
  std::optional<double> seconds;  ///< Of video and audio.
  bool is_sliced = false;
  bool is_outrun = false;
  bool may_be_ahead = false;  ///< The stop is as likely to be in the tier ahead as in the core.
  bool has_moved_on = false;  ///< The place's own chapter is finished or gone, and `here` is the one after it.
  bool lacks_next = false;    ///< It would take the next chapter, if there were one and it could be read.
  std::array<std::vector<formats::Range>, tier_count> tiers;  ///< No byte is in two. All are empty after a last film.
  std::array<std::uint64_t, tier_count> bytes{};
};
using StartPtr = std::shared_ptr<const Start>;

/// `horizon` is how long the start has to last. Gives `previous` if that is of this position and its files are as they
/// were. It blocks as `files` does, and uses nothing else.
Result<StartPtr> plan_start(Files& files, const Place& place, const StartPtr& previous, Duration horizon,
                            const Policy& policy, const Limits& limits);

}  // namespace pagewarm::engine
