#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/race/parts.h"
#include "tests/race/readers.h"

namespace pagewarm::race {

struct Sitting {
  /// `history` is what went on before the race: it is not counted.
  enum Kind { history, resume, next_up, arrival, unforeseen };

  Kind kind;
  std::string title;  ///< A film, "SHOW S01E0N", an audiobook or a comic, with its file's extension.
  Duration from{};
  bool is_remux = false;
  Duration length = 30s;
};

/// Each person has a disk of their own, which sleeps by itself, and these sittings one after another.
using Evening = std::vector<std::vector<Sitting>>;

struct Household {
  std::vector<Evening> evenings;
  std::size_t arrivals = 0;  ///< Films that are newer than the rest: "Arrival N.mkv" is on disk N modulo the disks.
};

enum Setup : std::size_t { nas_alone, on_a_timer, with_no_key, with_a_key, in_memory };
[[nodiscard]] const char* name_of(Setup setup);

struct Outcome {
  std::vector<std::pair<Sitting::Kind, Waits>> starts;  ///< In the same order for each set-up.
  std::size_t wake_ups = 0, idle_wake_ups = 0;          ///< All, and those with nobody there.
  std::uint64_t held_bytes = 0;                         ///< The most in any night.
  std::uint64_t read_bytes = 0;
  double played_bytes = 0;  ///< By each file's mean bitrate. Comics are left out.
};

/// Gives each set-up a library, disks and users of its own, and takes all through the evenings side by side. Between
/// two evenings the disks go to sleep and the cache loses all that is not held.
[[nodiscard]] std::vector<Outcome> live_through(const Household& household, const std::vector<Setup>& setups,
                                                const Settings& settings);

}  // namespace pagewarm::race
