#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "trace/verdict/record.h"

namespace pagewarm::verdict {

/// No disk spins up in less, and no array in more, even one disk after another.
inline constexpr float min_spin_up_ms = 1000, max_spin_up_ms = 60'000;

/// Disks sleep after minutes as a rule, but a timer can be set as short as five seconds.
enum class Idle { none, moment, brief, long_enough };
inline constexpr std::size_t idle_classes = 4;

struct IdleBefore {
  Idle length = Idle::none;
  float seconds = 0;
  bool measured = false;  ///< A line said so. Otherwise it is the gap between lines.
  bool guessed = false;   ///< The trace began too lately to tell, so a long idle period is assumed.
  bool queued = false;    ///< It came while an earlier read of its kind was waking the disks, and is no fresh proof.
};

/// Follows how long the storage has been left alone, to say which reads may have had to wake it. It believes a line's
/// `idleS`, and works the silence out from the other lines where there is none. Takes records in the order of start.
class IdleTracker {
 public:
  void trace_started(std::int64_t t);
  void scanned(const Record& scan);
  /// Another program opened a page.
  void opened(std::int64_t t);
  /// Notes a read, and says what idle period came before it.
  IdleBefore read(const Record& record, const Read& read);

  /// Whether probes ran through the readers' pauses, so that the disks had no chance to sleep.
  [[nodiscard]] bool kept_awake() const;

 private:
  /// The first seconds after an idle period, or as long as a read from those seconds is still waiting.
  struct Episode {
    IdleBefore before;
    std::int64_t until = 0;
    bool woken_by_load = false, woken_by_other = false;
  };

  /// Returns the silence that this use ends, in milliseconds.
  std::int64_t use(std::int64_t start, std::int64_t end);
  void reader_used(std::int64_t start, std::int64_t end, float idle_s);
  void begin_episode(std::int64_t start, float idle_s, std::int64_t gap_ms, bool brief_counts);
  [[nodiscard]] bool probed_through(std::int64_t until) const;

  std::optional<std::int64_t> last_use_, last_reader_, first_probe_;
  std::int64_t silence_ = 0;  ///< The longest since a reader last used the storage.
  bool just_started_ = true;
  bool probed_ = false;  ///< Since a reader last used the storage.
  bool probed_through_a_pause_ = false, ever_silent_ = false;
  Episode episode_;
};

}  // namespace pagewarm::verdict
