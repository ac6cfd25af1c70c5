#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "trace/verdict/analysis.h"
#include "trace/verdict/findings.h"

namespace pagewarm::verdict {

enum class Cause {
  storage,
  standby,
  metadata,
  scan,
  network,
  browser_queue,
  event_loop,
  upstream,
  none,
  insufficient_data,
  failing,  ///< Pages do not arrive at all.
};

inline constexpr std::size_t cause_count = static_cast<std::size_t>(Cause::failing) + 1;

/// Those that time can go to.
inline constexpr std::array real_causes{Cause::storage, Cause::standby,       Cause::metadata,   Cause::scan,
                                        Cause::network, Cause::browser_queue, Cause::event_loop, Cause::upstream};

[[nodiscard]] constexpr bool is_real(Cause cause) { return cause < Cause::none; }

/// As reports spell it: never rename one.
[[nodiscard]] constexpr std::string_view name_of(Cause cause) {
  constexpr std::array<std::string_view, cause_count> names{"storage", "standby",           "metadata",   "scan",
                                                            "network", "browser-queue",     "event-loop", "upstream",
                                                            "none",    "insufficient-data", "failing"};
  return names[static_cast<std::size_t>(cause)];
}

/// Slow time by cause. Time goes to its phase's cause, unless a suspect that was present is to blame: a blocked loop
/// first, then standby, then a scan. A suspect is to blame only if the trouble clusters around it.
class Blame {
 public:
  Blame() = default;
  explicit Blame(const Tally& tally);

  /// Adds another origin's time, which keeps the causes that it was given there.
  Blame& operator+=(const Blame& other);

  /// Gives all of one cause's time to another.
  void move(Cause from, Cause to);

  /// The causes worth naming, the greatest first. None if the slow loads are a few outliers.
  [[nodiscard]] std::vector<Cause> causes() const;
  [[nodiscard]] Cause greatest() const;

  [[nodiscard]] Cost cost(Cause cause) const { return costs_[static_cast<std::size_t>(cause)].sum(); }
  /// Of all slow time, from 0 to 1.
  [[nodiscard]] double share(Cause cause) const;
  /// The phase that holds most of the cause's time.
  [[nodiscard]] Phase phase(Cause cause) const;
  [[nodiscard]] const Rate& slow() const { return slow_; }
  /// Long waits after an idle period and at other times, if standby is to blame.
  [[nodiscard]] const Contrast& wakes() const { return wakes_; }

 private:
  std::array<ByPhase<Cost>, real_causes.size()> costs_;
  Rate slow_;
  Contrast wakes_;
};

/// How often luck would put at least this many of the hits on the suspect's side (Fisher's exact test).
[[nodiscard]] double chance_of(const Contrast& contrast);

/// The shortest idle period that put the disks to sleep, if any did.
[[nodiscard]] std::optional<Idle> standby_after(const Tally& tally);

/// Whether another program waits between opening a file and reading it, though the storage is quick.
[[nodiscard]] bool neighbour_is_slow_by_itself(const Findings& findings);

/// Loads, probes and batches together. With fewer, nothing is judged, unless another program's reads were timed: each
/// of those measures the storage directly, so one chapter is enough. So is one wake-up that a reader waited for.
inline constexpr std::uint64_t enough_observations = 20;
/// A trace can be made longer, but the recent past is all there is, and it may be one short chapter.
inline constexpr std::uint64_t enough_recent_observations = 10;

struct Judgement {
  Cause cause = Cause::insufficient_data;
  std::optional<Cause> second;
  Blame blame;
  bool from_samples = false;  ///< There were too few loads, so probes and batches stood in for them.
  Findings findings;          ///< Of the origin where the cause cost most, or of all of them.
  Tally tally;                ///< What was judged there.
  const Origin* origin = nullptr;
};

[[nodiscard]] Judgement judge(const Findings& findings);

/// The trouble that the judgement names, or else any failures, if that is over.
[[nodiscard]] std::optional<Spell> past_trouble(const Judgement& judgement);

/// Each origin is judged alone, so a large healthy machine cannot hide a small slow one. Those that have a cause are
/// then weighed together.
[[nodiscard]] Judgement judge(std::span<const Origin> origins);

}  // namespace pagewarm::verdict
