#include "tests/race/logbook.h"

#include <fmt/core.h>

#include <cstdio>
#include <optional>

#include "base/numbers.h"
#include "tools/compare/comparison.h"
#include "tools/terminal/layout.h"

namespace pagewarm::race {

void Logbook::say(std::string_view text) const { std::fputs(fmt::format("{}: {}\n", part_, text).c_str(), stderr); }

void Logbook::record(std::size_t round, std::string_view result) {
  const double load = meter_.read().average;
  say(fmt::format("round {} of {}, {} (load {:.1f})", round + 1, rounds_, result, load));
  const std::lock_guard lock(mutex_);
  loads_.push_back(load);
}

std::string Logbook::conditions(std::string_view versions) const {
  const std::lock_guard lock(mutex_);
  const compare::Figure load = compare::figure_over("", loads_);
  const std::string kernel = bench::machine_facts().at("kernel");
  // Threads that wait for the simulated NAS count towards the load average, so it says little without the CPU's share.
  const std::optional<double> cpu = meter_.read().cpu;
  return fmt::format("`tools/race.sh {}`: the median (and range) of {}. Load average {:.1f} ({:.1f}–{:.1f}){}.\n",
                     part_, counted(rounds_, "round"), load.value, load.low, load.high,
                     cpu ? fmt::format(", CPU {:.0f}% busy", *cpu) : "") +
         fmt::format("{}; Linux {} on {}.\n", versions, kernel.substr(0, kernel.find('-')),
                     counted(bench::core_count(), "core"));
}

}  // namespace pagewarm::race
