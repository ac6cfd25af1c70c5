#include "tools/bench/load_rule.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "tools/compare/measurements.h"

namespace pagewarm::bench {

LoadRule::LoadRule(std::span<const Round> rounds, unsigned cores, std::optional<double> max_load) {
  std::vector<double> loads, cpus;
  for (const Round& round : rounds) {
    loads.push_back(round.load.average);
    if (round.load.cpu) cpus.push_back(*round.load.cpu);
  }
  const auto median = [](const std::vector<double>& values) { return compare::figure_over("", values).value; };
  max_load_ = max_load.value_or(median(loads) + std::max({1.0, cores / 2.0, median(loads) / 2}));
  // The load average takes a minute to rise, and would blame the round after a short disturbance.
  constexpr double cpu_margin = 40;
  if (!cpus.empty() && median(cpus) + cpu_margin < 100) max_cpu_ = median(cpus) + cpu_margin;
}

std::string LoadRule::text() const {
  const std::string cpu = max_cpu_ ? fmt::format(", or the CPU is over {:.0f}% busy", *max_cpu_) : "";
  return fmt::format("A round is set aside if the load average is over {:.2f}{}.", max_load_, cpu);
}

std::string LoadRule::objection_to(const Round& round) const {
  if (round.load.average > max_load_) return fmt::format("load {:.2f}", round.load.average);
  if (max_cpu_ && round.load.cpu > max_cpu_) return fmt::format("CPU {:.0f}% busy", *round.load.cpu);
  return "";
}

bool LoadRule::apply(std::span<Round> rounds) const {
  if (std::ranges::none_of(rounds, &Round::finished)) return true;
  const bool any_passes =
      std::ranges::any_of(rounds, [&](const Round& round) { return round.finished && objection_to(round).empty(); });
  for (Round& round : rounds) {
    if (any_passes) round.set_aside = objection_to(round);
    if (!round.finished) round.set_aside = "unfinished";
  }
  return any_passes;
}

}  // namespace pagewarm::bench
