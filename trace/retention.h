#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace pagewarm::trace {

/// Removes old trace files, though the clock may be wrong. Every call may block. One thread at a time.
///
/// A date is no proof of age: a machine may boot in 1970 or in 2099, and be put right a minute later. So it keeps the
/// dates that it has seen, in that order, and a file goes only once both they and the calendar say that it is old.
class Retention {
 public:
  Retention(std::string folder, std::chrono::days keep) : folder_(std::move(folder)), keep_(keep) {}

  /// Does nothing unless the date has changed.
  void remove_old_files(std::chrono::sys_days today);

 private:
  using Day = std::chrono::sys_days;

  [[nodiscard]] std::string record() const { return folder_ + "/days-seen"; }
  [[nodiscard]] bool has_seen(Day day) const;
  void load();
  void save() const;
  void adopt(Day day);
  void advance_to(Day today);

  std::string folder_;
  std::chrono::days keep_;
  std::vector<Day> seen_;  ///< Each date once, the most recently seen last.
};

}  // namespace pagewarm::trace
