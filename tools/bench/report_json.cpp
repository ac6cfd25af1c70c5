#include <cmath>
#include <nlohmann/json.hpp>

#include "tools/bench/figures.h"
#include "tools/bench/report.h"
#include "tools/compare/saved_report.h"

namespace pagewarm::bench {
namespace {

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
  for (const char* phase : {"wait", "firstPage", "ttfb", "total", "floor"}) {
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
