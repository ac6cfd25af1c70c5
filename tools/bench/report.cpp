#include "tools/bench/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>

#include "base/numbers.h"
#include "tools/bench/rounds.h"
#include "tools/compare/saved_report.h"

namespace pagewarm::bench {
namespace {

struct Column {
  const char* name;
  double Spread::* value;
};

constexpr Column p50{"p50", &Spread::p50}, p95{"p95", &Spread::p95}, p99{"p99", &Spread::p99};
constexpr Column worst{"max", &Spread::max}, mean{"mean", &Spread::mean};

std::vector<const Leg*> legs_that_count(std::span<const Round> rounds, bool read_ahead) {
  std::vector<const Leg*> legs;
  for (const Round& round : rounds) {
    for (const Leg& leg : round.legs) {
      if (round.set_aside.empty() && leg.read_ahead == read_ahead) legs.push_back(&leg);
    }
  }
  return legs;
}

std::vector<compare::Figure> time_figures(std::span<const Leg* const> legs, std::optional<Spread> Leg::* phase,
                                          std::initializer_list<Column> columns) {
  std::vector<compare::Figure> figures;
  for (const Column& column : columns) {
    std::vector<double> samples;
    for (const Leg* leg : legs) {
      if (leg->*phase) samples.push_back(*(leg->*phase).*column.value);
    }
    if (samples.empty()) break;
    const bool is_maximum = column.value == worst.value;
    figures.push_back(compare::figure_over(column.name, samples, !is_maximum));
    if (is_maximum) figures.back().value = figures.back().high;
  }
  return figures;
}

std::vector<compare::Figure> per_page(std::span<const Leg* const> legs, std::optional<double> Leg::* count,
                                      double unit) {
  std::vector<double> samples;
  for (const Leg* leg : legs) {
    if (leg->*count) samples.push_back(*(leg->*count) / unit);
  }
  if (samples.empty()) return {};
  return {compare::figure_over("mean", samples)};
}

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
  if (settings.in_order) meta["order"] = "in order";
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

using Json = nlohmann::ordered_json;

Json number_or_null(const std::optional<double>& number) { return number ? Json(*number) : Json(); }

Json medians_json(const compare::Row* row) {
  Json medians;
  if (row == nullptr) return medians;
  for (const compare::Figure& figure : row->figures) medians[figure.column] = figure.value;
  return medians;
}

void add_medians(Json& json, const Report& report, std::string_view scenario) {
  const std::vector<compare::Row>& rows = report.measurements.rows;
  for (const char* phase : {"wait", "firstPage", "nextChapter", "ttfb", "total", "floor"}) {
    json[phase] = medians_json(row_in(rows, scenario, phase));
  }
  const compare::Figure* reads = figure_in(row_in(rows, scenario, "readsPerPage"), "mean");
  const compare::Figure* kilobytes = figure_in(row_in(rows, scenario, "bytesPerPage"), "mean");
  json["daemon"] = reads == nullptr || kilobytes == nullptr
                       ? Json()
                       : Json{{"readsPerPage", reads->value}, {"bytesPerPage", std::llround(kilobytes->value * 1024)}};
}

Json spread_json(const std::optional<Spread>& spread) {
  if (!spread) return {};
  return {
      {"mean", spread->mean}, {"p50", spread->p50}, {"p95", spread->p95}, {"p99", spread->p99}, {"max", spread->max}};
}

Json leg_json(const Leg& leg) {
  return {{"readAhead", leg.read_ahead},
          {"pages", leg.counts.pages},
          {"errors", leg.counts.errors},
          {"bytes", leg.counts.bytes},
          {"wait", spread_json(leg.wait)},
          {"firstPage", spread_json(leg.first_page)},
          {"nextChapter", spread_json(leg.next_chapter)},
          {"ttfb", spread_json(leg.ttfb)},
          {"total", spread_json(leg.total)},
          {"floor", spread_json(leg.floor)},
          {"readsPerPage", number_or_null(leg.reads_per_page)},
          {"bytesPerPage", number_or_null(leg.bytes_per_page)}};
}

Json round_json(const Round& round) {
  Json legs = Json::array();
  for (const Leg& leg : round.legs) legs.push_back(leg_json(leg));
  return {{"load", round.load.average},
          {"cpu", number_or_null(round.load.cpu)},
          {"rereads", round.rereads},
          {"setAside", round.set_aside.empty() ? Json() : Json(round.set_aside)},
          {"legs", legs}};
}

}  // namespace

std::vector<compare::Row> rows_of(std::span<const Round> rounds, bool read_ahead, std::string_view scenario) {
  const std::vector<const Leg*> legs = legs_that_count(rounds, read_ahead);
  const std::string name(scenario);
  std::vector<compare::Row> rows{
      {name, "wait", "ms", time_figures(legs, &Leg::wait, {mean, p50, p95, p99, worst})},
      {name, "firstPage", "ms", time_figures(legs, &Leg::first_page, {p50, worst})},
      {name, "nextChapter", "ms", time_figures(legs, &Leg::next_chapter, {p50, worst})},
      {name, "ttfb", "ms", time_figures(legs, &Leg::ttfb, {p50, p95, p99, worst})},
      {name, "total", "ms", time_figures(legs, &Leg::total, {p50, p95, p99, worst})},
      {name, "floor", "ms", time_figures(legs, &Leg::floor, {p50, worst})},
      {name, "readsPerPage", "", per_page(legs, &Leg::reads_per_page, 1)},
      {name, "bytesPerPage", "KB", per_page(legs, &Leg::bytes_per_page, 1024)},
  };
  std::erase_if(rows, [](const compare::Row& row) { return row.figures.empty(); });
  return rows;
}

compare::Row machine_row(std::span<const Round> rounds) {
  std::vector<double> loads, cpus;
  for (const Round& round : rounds) {
    if (!round.set_aside.empty()) continue;
    loads.push_back(round.load.average);
    if (round.load.cpu) cpus.push_back(*round.load.cpu);
  }
  compare::Row row{"machine", "load", "", {compare::figure_over("average", loads, false)}};
  if (!cpus.empty()) row.figures.push_back(compare::figure_over("cpu", cpus, false));
  return row;
}

const compare::Row* row_in(std::span<const compare::Row> rows, std::string_view scenario, std::string_view phase) {
  const auto found = std::ranges::find_if(
      rows, [&](const compare::Row& row) { return row.scenario == scenario && row.phase == phase; });
  return found == rows.end() ? nullptr : &*found;
}

const compare::Figure* figure_in(const compare::Row* row, std::string_view column) {
  if (row == nullptr) return nullptr;
  const auto found = std::ranges::find(row->figures, column, &compare::Figure::column);
  return found == row->figures.end() ? nullptr : &*found;
}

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

std::string report_json(const Report& report) {
  Json json{{"format", compare::report_format}, {"tool", tool_name},
            {"pages", report.counts.pages},     {"errors", report.counts.errors},
            {"bytes", report.counts.bytes},     {"seed", report.seed},
            {"interrupted", report.interrupted}};
  add_medians(json, report, readers_scenario);
  if (report.ab) {
    add_medians(json["ab"]["without"], report, without_scenario);
    compare::add_to_json(json["ab"], *report.ab);
  }
  json["warnings"] = report.warnings;
  json["loadRule"] = report.load_rule;
  for (const Round& round : report.rounds) json["rounds"].push_back(round_json(round));
  compare::add_to_json(json, report.measurements);
  if (report.diff) compare::add_to_json(json, *report.diff);
  return compare::json_text(json);
}

}  // namespace pagewarm::bench
