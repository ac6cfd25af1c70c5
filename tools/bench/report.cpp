#include "tools/bench/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/numbers.h"
#include "tools/bench/figures.h"
#include "tools/bench/load_rule.h"

namespace pagewarm::bench {
namespace {

Error nothing_arrived(const Counts& counts) {
  if (counts.causes.empty()) return {Fault::system, "stopped before any page arrived"};
  const auto commonest =
      std::ranges::max_element(counts.causes, {}, [](const auto& each) { return each.second.pages; });
  return {Fault::system, "no page arrived: " + described(commonest->first, commonest->second)};
}

/// The seed is left out, since a fair second run has another.
void add_settings(std::map<std::string, std::string>& meta, const Settings& settings) {
  meta["readers"] = std::to_string(settings.readers);
  meta["chapters"] = std::to_string(settings.chapters);
  meta["pages"] = std::to_string(settings.pages);
  meta["think"] = std::to_string(settings.think_ms);
  meta["ahead"] = std::to_string(settings.ahead);
  meta["rounds"] = std::to_string(settings.rounds);
  meta["ab"] = settings.ab ? "on" : "off";
}

void judge_load(Report& report, const Settings& settings) {
  const LoadRule rule(report.rounds, core_count(), settings.max_load);
  report.load_rule = rule.text();
  if (!rule.apply(report.rounds)) report.warnings.emplace_back("every round breaks the load rule, so all were kept");
  const double load = machine_row(report.rounds).figures.front().value;
  if (load > core_count()) {
    report.warnings.push_back(fmt::format("this machine was busy (load {:.1f} on {}), which adds to every time", load,
                                          counted(core_count(), "core")));
  }
}

Result<compare::Diff> gain_from_read_ahead(std::span<const Round> rounds) {
  const auto side = [&](bool read_ahead) {
    return compare::Measurements{.tool = std::string(tool_name), .rows = rows_of(rounds, read_ahead, readers_scenario)};
  };
  return compare::compare(side(false), side(true));
}

}  // namespace

Result<Report> make_report(const Settings& settings, std::vector<Round> rounds,
                           std::map<std::string, std::string> facts,
                           const std::optional<compare::Measurements>& baseline) {
  Report report{.seed = settings.seed, .counts = counts_of(rounds), .rounds = std::move(rounds)};
  if (report.counts.pages == 0) return fail(nothing_arrived(report.counts));
  report.interrupted = report.rounds.size() < settings.rounds || !report.rounds.back().finished;
  for (const auto& [cause, seen] : report.counts.causes) {
    report.warnings.push_back(fmt::format("{} failed: {}", counted(seen.pages, "page"), described(cause, seen)));
  }
  judge_load(report, settings);

  add_settings(facts, settings);
  report.measurements = {std::string(tool_name), std::move(facts), rows_of(report.rounds, true, readers_scenario)};
  std::vector<compare::Row>& rows = report.measurements.rows;
  for (compare::Row& row : rows_of(report.rounds, false, without_scenario)) rows.push_back(std::move(row));
  rows.push_back(machine_row(report.rounds));

  if (settings.ab) {
    Result<compare::Diff> gain = gain_from_read_ahead(report.rounds);
    if (!gain) return fail(gain.error());
    report.ab = std::move(*gain);
  }
  if (baseline) {
    Result<compare::Diff> diff = compare::compare(*baseline, report.measurements);
    if (!diff) return fail(diff.error());
    report.diff = std::move(*diff);
  }
  return report;
}

}  // namespace pagewarm::bench
