#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "tests/support/simulation/machine.h"

namespace pagewarm::simulation {

/// A machine, and imitations of people and chores to put on it.
class Simulation final : public Machine {
 public:
  /// How someone reads. A neighbour opens the file for each page, unless it is sliced.
  struct Sitting {
    std::string chapter;
    std::size_t first = 0, count = 1;
    Duration pace = 1s;
    std::string client;  ///< Empty for a neighbour.
  };
  using Waits = std::shared_ptr<std::vector<Duration>>;

  explicit Simulation(const Knobs& chosen = {}) : Machine(chosen) {}

  /// Each starts now, and goes on as time passes. A sitting runs on into the next chapters.
  Waits start(const Sitting& sitting);
  /// The same, and lets time pass until it is over.
  std::vector<Duration> sit(const Sitting& sitting);
  /// Another program reads all of these chapters without a pause, and time passes until it has.
  Duration copy(const std::vector<std::string>& chapters);
  /// Another program reads the start of each of an archive's entries.
  Duration walk_headers(const std::string& chapter);
  /// The disks fall asleep, and all that is not held is dropped.
  void sleep();

  /// What the engine has fetched of the files whose names begin so.
  [[nodiscard]] std::uint64_t bytes_ahead(const std::string& below = "") const;
  [[nodiscard]] bool is_cached(const std::string& chapter, std::size_t page);
  [[nodiscard]] bool is_cached(const std::string& chapter);
  [[nodiscard]] std::vector<const engine::Stream*> readers() const;
  /// "A/1.cbz 20" for each place whose core is held, in the order of their names.
  [[nodiscard]] std::vector<std::string> held() const;
  [[nodiscard]] const engine::Totals& totals() const { return engine->account.totals; }

  bool reads_raise_events = true;

 private:
  using CursorPtr = std::shared_ptr<Nas::Cursor>;

  void turn(const Sitting& sitting, const CursorPtr& held, const Waits& waits);
  [[nodiscard]] CursorPtr open_as_neighbour(const std::string& file);
  void read_as_neighbour(const CursorPtr& cursor, std::deque<Extent> extents, const Then& then);
  void open_and_read(const std::string& file, std::deque<Extent> extents, const Then& then);
};

[[nodiscard]] Duration sum(std::span<const Duration> waits);
[[nodiscard]] Duration longest(std::span<const Duration> waits);

}  // namespace pagewarm::simulation
