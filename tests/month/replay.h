#pragma once

#include <memory>
#include <optional>
#include <string>

#include "tests/month/recordings.h"
#include "tests/support/simulation/machine.h"

namespace pagewarm::month {

/// Plays one recording into a machine, beginning now, on the copy of the library in `top`.
///
/// A read that has to wait holds up those after it, as it did in the program. The exception is a read before the first
/// frame that the player did not need: it goes on with another connection, or plays from what it has.
class Replay : public std::enable_shared_from_this<Replay> {
 public:
  Replay(simulation::Machine& machine, const Recording& recording, const std::string& top);

  void begin();
  [[nodiscard]] bool is_over() const { return next_ == calls_.size(); }

  /// For a sitting: whether it found the disk asleep, and a byte missing that its first frame or page takes or that is
  /// played before the disk can be awake.
  bool was_asleep = false, has_waited = false;
  std::uint64_t needed_bytes = 0;

 private:
  void judge_start();
  void step();
  void read(const Call& call, std::uint64_t done, TimePoint began);
  void skip_run(const Call& call);
  [[nodiscard]] simulation::Nas::Cursor& cursor_of(const std::string& file);

  simulation::Machine& machine_;
  Recording calls_;
  std::size_t next_ = 0;
  TimePoint zero_;
  bool is_playing_ = true;
  std::map<std::string, std::vector<Extent>> needed_;
  std::optional<std::uint64_t> played_offset_;
  std::map<std::string, simulation::Nas::Cursor> cursors_;
};

}  // namespace pagewarm::month
