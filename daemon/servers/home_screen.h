#pragma once

#include <vector>

#include "daemon/servers/source.h"

namespace pagewarm::servers {

/// One user's titles: their lists, overlaid with what they are playing. Does no I/O and reads no clock.
///
/// Only the lists can tell whether a playback that has ended was finished, so it goes on showing as playing until they
/// have been asked again.
class HomeScreen {
 public:
  void set_lists(std::vector<Entry> entries);
  /// What the sessions show. A position that has merely moved is taken only if `takes_positions`. What is paused has no
  /// `is_playing`, and is a title to resume like any other: a pause can outlast the disks' standby timer.
  void set_playing(std::vector<Entry> playing, bool takes_positions, std::int64_t now_ms);
  /// Whether a playback has ended since the lists were set.
  [[nodiscard]] bool awaits_lists() const { return !ended_.empty(); }
  /// The lists cannot be had, so what has ended is to be resumed where it was last seen.
  void do_without_lists();
  /// The sessions cannot be had. The same goes for what was playing, but it has not just stopped.
  void do_without_sessions();

  /// Whether `take` would give anything new.
  [[nodiscard]] bool has_changed() const { return has_changed_; }
  /// The most likely first, and each file once. A stop is in the first result only.
  [[nodiscard]] std::vector<Entry> take();

 private:
  void keep_as_resumable(std::vector<Entry>& playbacks, bool has_just_stopped);

  std::vector<Entry> lists_, playing_, ended_;
  bool has_changed_ = false;
};

/// What was just added, the newest first. Of episodes or volumes that came together, only the first is kept.
[[nodiscard]] std::vector<Entry> newest_arrivals(std::vector<Entry> added);

}  // namespace pagewarm::servers
