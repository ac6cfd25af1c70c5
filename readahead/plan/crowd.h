#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/time.h"

namespace pagewarm::plan {

/// A stretch of another program's scan, backup or search. A long one comes in several.
struct Sweep {
  TimePoint began, ended;
  bool continued = false;  ///< An earlier stretch was of the same sweep.
};

/// Counts the chapters that have been touched of late with no sign of a reader in them, and the folders listed in
/// quick succession. Many of either is a sweep. Ten quiet seconds disperse the crowd.
class Crowd {
 public:
  /// Tells one crowd from the next. Never 0.
  [[nodiscard]] std::uint64_t generation() const { return generation_; }
  [[nodiscard]] bool is_gathered() const { return last_.has_value(); }
  [[nodiscard]] std::size_t chapters() const { return chapters_; }
  /// Too many chapters to take a new one for a reader's.
  [[nodiscard]] bool is_large() const { return chapters_ >= many_chapters; }
  [[nodiscard]] bool is_sweep() const { return is_large() || folders_ >= many_folders; }

  /// A chapter that was asked for at `asked` joins. True if it came after a lull that is unlike the crowd's pace.
  bool join(TimePoint asked);
  /// A chapter turned out to have a reader.
  void leave() { --chapters_; }
  /// A read in one of the chapters.
  void stir(TimePoint now);
  void listed_folder(TimePoint now);

  /// Each stretch once: when it has ended, or has lasted a minute.
  [[nodiscard]] std::optional<Sweep> take_sweep(TimePoint now);
  /// True if it was time to.
  bool disperse(TimePoint now);

 private:
  static constexpr std::size_t many_chapters = 6, many_folders = 24;

  std::uint64_t generation_ = 1;
  std::size_t chapters_ = 0, folders_ = 0;
  std::optional<TimePoint> last_, unreported_since_;
  TimePoint last_listing_;
  Duration usual_gap_{};  ///< Between the last read and the next chapter.
  bool reported_ = false;
};

}  // namespace pagewarm::plan
