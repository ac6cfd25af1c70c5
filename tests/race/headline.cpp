// The parts in which a household comes back to sleeping disks.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "tests/race/chart.h"
#include "tests/race/household.h"
#include "tests/race/table.h"

namespace pagewarm::race {
namespace {

/// Three people. Of 15 starts, four resume a video and four are next up, half of each remuxed; two resume an audiobook
/// and one a comic; one is a new arrival; and three are on no list. An episode ends at 310 s.
Household three_people() {
  using enum Sitting::Kind;
  constexpr bool remux = true;
  return {
      .evenings =
          {{{{history, "Harbour S01E01.mkv", 248s}, {history, "Meadow S01E01.mkv", 280s, remux}},
            {{history, "Lantern.mkv", 120s, remux}, {history, "Kites S01E01.mp4", 280s}, {history, "Opal.mp4", 100s}},
            {{history, "Quill.m4b", 25min}, {history, "Sparrow.cbz", 24s}, {history, "Ferry S01E01.mkv", 280s, remux}}},
           {{{resume, "Harbour S01E01.mkv", 278s}},
            {{resume, "Lantern.mkv", 150s, remux}},
            {{resume, "Quill.m4b", 25min + 30s}}},
           {{{next_up, "Meadow S01E02.mkv", 0s, remux}},
            {{next_up, "Kites S01E02.mp4"}},
            {{resume, "Sparrow.cbz", 51s}}},
           {{{next_up, "Harbour S01E02.mkv"}},
            {{unforeseen, "Orchard S01E01.mp4"}},
            {{next_up, "Ferry S01E02.mkv", 0s, remux}}},
           {{{unforeseen, "Sable.mkv", 0s, remux}}, {{resume, "Opal.mp4", 130s}}, {{resume, "Quill.m4b", 26min}}},
           {{{resume, "Meadow S01E02.mkv", 30s, remux}}, {{arrival, "Arrival 7.mkv"}}, {{unforeseen, "Thistle.mkv"}}}},
      .arrivals = 20};
}

}  // namespace

Findings race_headline(const Settings& settings) {
  const std::vector setups{nas_alone, on_a_timer, with_no_key, with_a_key, in_memory};
  const std::vector<Outcome> outcomes = live_through(three_people(), setups, settings);
  const std::size_t starts = outcomes.back().starts.size();
  Table table({"set-up"}, {fmt::format("starts that waited, of {}", starts), "of those, foreseeable", "longest wait, s",
                           "wake-ups", "with nobody there", "held, MB", "read, MB", "other starts ÷ from memory"});
  std::vector<Bar> bars;
  for (const Setup setup : setups) {
    const Outcome& outcome = outcomes[setup];
    double waited = 0, foreseeable = 0, longest_s = 0;
    Samples against_memory;
    for (std::size_t start = 0; start < starts; ++start) {
      const auto& [kind, waits] = outcome.starts[start];
      const Waits& best = outcomes[in_memory].starts[start].second;
      // The whole sitting counts, so a start that is quick and then stalls has waited.
      const bool has_waited = waits.total_s > best.total_s + 2;
      if (setup == nas_alone && !has_waited)
        throw std::runtime_error("a start on the NAS alone was no slower than from memory: is the machine busy?");
      waited += has_waited ? 1 : 0;
      foreseeable += has_waited && kind != Sitting::unforeseen ? 1 : 0;
      longest_s = std::max(longest_s, waits.longest_s);
      if (!has_waited && setup != in_memory) against_memory.push_back(waits.first_ms / best.first_ms);
    }
    Table::Row& row = table.add_row({name_of(setup)});
    row.add({waited, foreseeable, longest_s});
    if (setup != in_memory) {
      row.cells[3] = {static_cast<double>(outcome.wake_ups)};
      row.cells[4] = {static_cast<double>(outcome.idle_wake_ups)};
      row.cells[5] = {in_mb(outcome.held_bytes)};
      row.cells[6] = {in_mb(outcome.read_bytes)};
      row.cells[7] = against_memory;
    }
    bars.push_back({name_of(setup), fmt::format("{} of {}", waited, starts), waited / static_cast<double>(starts),
                    setup == with_no_key || setup == with_a_key});
  }
  if (settings.jellyfin) return {table.markdown()};
  return {table.markdown(),
          {{"headline.svg", svg_of("Starts that waited for sleeping disks, on a simulated NAS", bars)}}};
}

Findings race_evening(const Settings& settings) {
  using enum Sitting::Kind;
  const Household one_person{
      {{{{history, "Harbour S01E01.mkv", 160s, false, 60s}}},
       {{{resume, "Harbour S01E01.mkv", 220s, false, 90s}, {next_up, "Harbour S01E02.mkv", 0s, false, 90s}}}}};
  const std::vector setups{nas_alone, with_no_key, with_a_key, in_memory};
  Table table({"set-up"}, {"all waiting, s", "read, MB", "read ÷ played"});
  for (auto setup = setups.begin(); const Outcome& outcome : live_through(one_person, setups, settings)) {
    const double waited_s = outcome.starts[0].second.total_s + outcome.starts[1].second.total_s;
    table.add_row({name_of(*setup++)})
        .add({waited_s, in_mb(outcome.read_bytes), static_cast<double>(outcome.read_bytes) / outcome.played_bytes});
  }
  return {table.markdown()};
}

}  // namespace pagewarm::race
