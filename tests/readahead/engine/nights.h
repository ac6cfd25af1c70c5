#pragma once

#include <gmock/gmock.h>

#include "tests/support/simulation/simulation.h"

namespace pagewarm::simulation {

inline Simulation::Knobs sleepy(std::uint64_t deck_mb = 40) {
  return {.nas = {.spindles = 2, .standby = 90s}, .budget_mb = 48, .deck_mb = deck_mb};
}

/// Of the likeliest place in that chapter.
inline std::optional<std::string> problem_of(Simulation& nas, const std::string& chapter) {
  for (const engine::EntryPtr& entry : nas.engine->deck.ranked()) {
    if (entry->chapter().text() == chapter) return nas.engine->deck.problem_of(*entry, "coming");
  }
  return "it is not ranked";
}

inline void night(Simulation& nas) {
  nas.pass(2min);
  const std::size_t operations = nas.nas.operations;
  nas.nas.evict();
  nas.pass(20h);
  EXPECT_EQ(nas.nas.operations, operations);
}

/// On sleeping disks.
inline bool starts_at_once(Simulation& nas, const Simulation::Sitting& sitting) {
  night(nas);
  return longest(nas.sit(sitting)) < 5ms;
}

inline engine::Places::Listed title(const Simulation& nas, const std::string& chapter, double seconds,
                                    const std::string& viewer = "one") {
  return {{.chapter = path_of(chapter),
           .position = {.seconds = seconds},
           .source = "server",
           .reason = seconds > 0 ? engine::Reason::resume : engine::Reason::next,
           .viewer = viewer,
           .when = nas.now()}};
}

}  // namespace pagewarm::simulation
