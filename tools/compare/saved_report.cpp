#include "tools/compare/saved_report.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <nlohmann/json.hpp>

#include "base/descriptor.h"
#include "base/escape.h"

namespace pagewarm::compare {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t max_report_bytes = 16 << 20;
constexpr int max_report_depth = 32;

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json row_to_json(const Row& row) {
  Json figures = Json::array();
  for (const Figure& figure : row.figures) {
    figures.push_back({{"column", figure.column},
                       {"value", figure.value},
                       {"low", figure.low},
                       {"high", figure.high},
                       {"samples", figure.samples},
                       {"evidence", figure.evidence}});
  }
  return {{"scenario", row.scenario}, {"phase", row.phase}, {"unit", row.unit}, {"figures", figures}};
}

Row row_from_json(const Json& json) {
  Row row{.scenario = json.at("scenario"), .phase = json.at("phase"), .unit = json.at("unit")};
  for (const Json& figure : json.at("figures")) {
    row.figures.push_back({.column = figure.at("column"),
                           .value = figure.at("value"),
                           .low = figure.at("low"),
                           .high = figure.at("high"),
                           .samples = figure.at("samples"),
                           .evidence = figure.at("evidence")});
  }
  return row;
}

Result<std::string> read_text(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return fail_errno(errno, "open it");
  std::string text;
  std::array<char, 1 << 16> chunk{};
  while (text.size() <= max_report_bytes) {
    const ssize_t got = ::read(file.get(), chunk.data(), chunk.size());
    if (got == 0) return text;
    if (got < 0) return fail_errno(errno, "read it");
    text.append(chunk.data(), got);
  }
  return fail(Fault::broken, "it is over 16 MB, which no report is");
}

Result<Measurements> parse_report(const std::string& text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    return fail(Fault::broken, "it is UTF-16; convert it with iconv -f UTF-16 -t UTF-8");
  }
  const auto shallow = [](int depth, Json::parse_event_t, Json&) { return depth <= max_report_depth; };
  const Json json = Json::parse(text, shallow, /*allow_exceptions=*/false);
  if (json.is_discarded()) return fail(Fault::broken, "it is not one whole JSON document; save a report with --json");
  if (!json.contains("format") || !json.contains("rows")) {
    return fail(Fault::broken, "it is not a report; save one with perf-report --json or perf-bench --json");
  }
  try {
    if (const int format = json.at("format"); format != report_format) {
      return fail(Fault::broken,
                  fmt::format("it has format {}, and this version reads format {}; upgrade", format, report_format));
    }
    Measurements measurements{.tool = json.at("tool")};
    json.at("meta").get_to(measurements.meta);
    for (const Json& row : json.at("rows")) measurements.rows.push_back(row_from_json(row));
    return measurements;
  } catch (const Json::exception& error) {
    return fail(Fault::broken, fmt::format("it is damaged: {}", printable(error.what())));
  }
}

}  // namespace

void add_to_json(Json& report, const Measurements& measurements) {
  report["format"] = report_format;
  report["tool"] = measurements.tool;
  report["meta"] = measurements.meta;
  Json& rows = report["rows"] = Json::array();
  for (const Row& row : measurements.rows) rows.push_back(row_to_json(row));
}

void add_to_json(Json& report, const Diff& diff) {
  Json rows = Json::array(), differences = Json::array();
  for (const Change& change : diff.rows) {
    rows.push_back({{"scenario", change.scenario},
                    {"phase", change.phase},
                    {"column", change.column},
                    {"before", or_null(change.before)},
                    {"after", or_null(change.after)},
                    {"delta", or_null(change.delta)},
                    {"percent", or_null(change.percent)},
                    {"verdict", name_of(change.verdict)},
                    {"note", change.note}});
  }
  for (const MetaDifference& meta : diff.meta_differences) {
    differences.push_back({{"name", meta.name}, {"before", or_null(meta.before)}, {"after", or_null(meta.after)}});
  }
  report["diff"] = {{"rows", rows},
                    {"established", diff.established},
                    {"onlyInBaseline", diff.only_in_baseline},
                    {"onlyInCurrent", diff.only_in_current},
                    {"metaDifferences", differences},
                    {"samplesNeeded", or_null(diff.samples_needed)}};
}

std::string json_text(const Json& report) { return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

Result<Measurements> read_report(const std::string& path, std::string_view tool) {
  const auto refuse = [&](Error error) {
    error.message = fmt::format("{}: {}", printable(path), error.message);
    return fail(std::move(error));
  };
  const auto text = read_text(path);
  if (!text) return refuse(text.error());
  auto report = parse_report(*text);
  if (!report) return refuse(report.error());
  if (auto checked = check_keys(*report); !checked) return refuse(checked.error());
  if (!tool.empty() && report->tool != tool) {
    return refuse({Fault::invalid,
                   fmt::format("it comes from {}; save a baseline with {} --json", printable(report->tool), tool)});
  }
  return report;
}

}  // namespace pagewarm::compare
