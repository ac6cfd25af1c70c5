#include <cmath>
#include <nlohmann/json.hpp>

#include "tools/compare/saved_report.h"
#include "tools/report/report.h"
#include "tools/report/times.h"

namespace pagewarm::report {
namespace {

using Json = nlohmann::ordered_json;

/// Three decimals, as in the trace, and none on a whole number.
Json rounded(double value) {
  if (value == std::floor(value) && value < 1e18) return static_cast<std::int64_t>(value);
  return std::round(value * 1000) / 1000;
}

Json json_of(const Verdict& verdict) {
  Json second, over, origins = Json::array();
  if (verdict.second) second = {{"cause", name_of(verdict.second->cause)}, {"share", rounded(verdict.second->share)}};
  if (verdict.over) over = {{"from", iso_text(verdict.over->from)}, {"to", iso_text(verdict.over->to)}};
  for (const auto& [name, cause, slow, loads] : verdict.origins) {
    origins.push_back({{"name", name}, {"cause", name_of(cause)}, {"slow", slow}, {"loads", loads}});
  }
  return {{"cause", name_of(verdict.cause)},
          {"phase", verdict.phase ? Json(name_of(*verdict.phase)) : Json()},
          {"slow", verdict.slow},
          {"loads", verdict.loads},
          {"failed", verdict.failed},
          {"share", rounded(verdict.share)},
          {"second", second},
          {"confidence", verdict.confidence},
          {"basis", verdict.basis()},
          {"headline", verdict.headline},
          {"summary", verdict.summary},
          {"over", over},
          {"evidence", verdict.evidence},
          {"advice", verdict.advice},
          {"origins", origins}};
}

Json json_of(const Section& section) {
  Json json = Json::object();
  for (const auto& [row, count, failed] : section.lines) {
    Json& line = json[row.phase] = {{"count", count}};
    for (const compare::Figure& figure : row.figures) line[figure.column] = figure.value;
    if (failed) line["failed"] = *failed;
  }
  for (const Fact& fact : section.facts) json[std::string(fact.key)] = rounded(fact.value);
  return json;
}

Json json_of(const SlowLoad& slow) {
  Json phases = Json::object();
  for (const Phase phase : all_phases) {
    if (slow.load.times[phase] > 0) phases[std::string(name_of(phase))] = rounded(slow.load.times[phase]);
  }
  const PhaseTime longest = longest_phase(slow.load);
  return {{"start", iso_text(slow.load.start)},
          {"ms", rounded(slow.load.ms)},
          {"path", slow.path},
          {"phase", longest.phase},
          {"share", rounded(longest.share)},
          {"phases", phases}};
}

Json json_of(const WakeUp& wake_up) {
  return {{"start", iso_text(wake_up.start)},
          {"ms", rounded(wake_up.ms)},
          {"idleS", wake_up.idle.seconds > 0 ? rounded(wake_up.idle.seconds) : Json()},
          {"by", woken_by(wake_up)},
          {"hidden", wake_up.hidden},
          {"path", wake_up.path}};
}

Json period_json(const Figures& figures) {
  const auto time = [&](std::int64_t t) { return figures.lines_in_period > 0 ? Json(iso_text(t)) : Json(); };
  return {{"from", time(figures.first_t)},
          {"to", time(figures.last_t)},
          {"lines", figures.lines_in_period},
          {"unknown", figures[Total::unknown_lines]},
          {"incomplete", figures[Total::incomplete_lines]},
          {"dropped", figures[Total::dropped_lines]}};
}

}  // namespace

std::string report_json(const Report& report) {
  const Analysis& analysis = report.analysis;
  Json json{{"format", compare::report_format},
            {"verdict", json_of(report.verdict)},
            {"lines", {{"read", analysis.lines.read}, {"skipped", analysis.lines.skipped}}},
            {"period", period_json(analysis.figures)},
            {"slowTime", Json::object()},
            {"sections", Json::object()},
            {"slowest", Json::array()},
            {"wakeUps", Json::array()}};
  for (const auto& [phase, ms, share] : report.slow_time) {
    json["slowTime"][std::string(phase)] = {{"ms", rounded(ms)}, {"share", rounded(share)}};
  }
  for (const Section& section : report.sections) json["sections"][std::string(section.scenario)] = json_of(section);
  for (const SlowLoad& slow : analysis.slowest) json["slowest"].push_back(json_of(slow));
  for (const WakeUp& wake_up : analysis.wake_ups) json["wakeUps"].push_back(json_of(wake_up));
  compare::add_to_json(json, report.measurements);
  if (report.diff) compare::add_to_json(json, *report.diff);
  return compare::json_text(json);
}

std::string diff_json(const compare::Diff& diff) {
  Json json{{"format", compare::report_format}};
  compare::add_to_json(json, diff);
  return compare::json_text(json);
}

}  // namespace pagewarm::report
