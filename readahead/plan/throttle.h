#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

#include "base/time.h"
#include "readahead/plan/width.h"

namespace pagewarm::plan {

/// A page is warmed in steps, because its two costs have different limits.
enum class Step {
  touch,  ///< Open it and read its first bytes. Costs a seek, or a stall, and next to no bandwidth.
  fill,   ///< Read one more slice. Costs bandwidth.
  check,  ///< See whether it is still cached.
  /// Look its name up again: a share's lookups lapse within seconds, and each costs its reader a round trip. It opens
  /// nothing, so it sees an eviction only in a file that is held open.
  look,
};

[[nodiscard]] constexpr bool brings_bytes(Step step) { return step == Step::touch || step == Step::fill; }

/// Says when one mount can take another read.
class Throttle {
 public:
  using Id = std::uint64_t;

  static constexpr std::size_t most_in_flight = 40;
  /// How long read-ahead stands back for one waiting reader. Past that, it is not what holds them up.
  static constexpr Duration courtesy = 200ms;

  /// `fixed` replaces the adaptive widths with a plain limit on all reads.
  explicit Throttle(std::optional<std::size_t> fixed) : fixed_(fixed) {}

  [[nodiscard]] bool admits(Step step, TimePoint now);
  /// For a fill that cannot wait for a place. A fixed width makes no exception.
  [[nodiscard]] bool admits_a_rush() const { return !fixed_ && flights_.size() < most_in_flight; }
  void started(Id read, Step step, TimePoint now);
  /// `took` is given for a read that says something about the storage's speed.
  void finished(Id read, std::optional<Duration> took, TimePoint now);

  /// A reader is waiting on this mount. `unforeseen`: for a page that nothing predicted, so the screen is blank.
  void wait_began(Id wait, bool unforeseen, TimePoint now);
  void wait_ended(Id wait) { waits_.erase(wait); }

  [[nodiscard]] std::size_t width(Step step) const;

 private:
  struct Flight {
    Step step;
    TimePoint started;
  };
  struct Wait {
    bool unforeseen;
    TimePoint began;
  };

  [[nodiscard]] bool is_silent() const;
  /// How long `step` stands back for a blank screen.
  [[nodiscard]] Duration deference(Step step) const;
  [[nodiscard]] bool is_blank(Step step, TimePoint now) const;
  [[nodiscard]] std::size_t places(Step step, TimePoint now) const;

  std::optional<std::size_t> fixed_;
  std::array<Width, 4> widths_;   ///< By step.
  std::map<Id, Flight> flights_;  ///< Ids rise, so the oldest is first.
  std::map<Id, Wait> waits_;
  std::array<TimePoint, 4> last_starts_;  ///< By step.
  TimePoint last_answer_, blank_since_;
};

}  // namespace pagewarm::plan
