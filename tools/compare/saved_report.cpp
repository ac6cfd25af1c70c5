#include "tools/compare/saved_report.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/descriptor.h"
#include "base/escape.h"
#include "tools/terminal/layout.h"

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

/// A value in a saved report. One of the wrong shape reads as empty, and the first such is described in `problem`.
class Node {
 public:
  Node(const Json* json, std::string path, std::string& problem)
      : json_(json), path_(std::move(path)), problem_(problem) {}

  Node operator[](const std::string& key) const {
    const bool has_it = is(&Json::is_object, "an object") && json_->contains(key);
    return {has_it ? &json_->at(key) : nullptr, path_.empty() ? key : path_ + "." + key, problem_};
  }

  [[nodiscard]] std::vector<Node> elements() const {
    std::vector<Node> nodes;
    if (!is(&Json::is_array, "an array")) return nodes;
    for (const Json& json : *json_) nodes.emplace_back(&json, fmt::format("{}[{}]", path_, nodes.size()), problem_);
    return nodes;
  }

  [[nodiscard]] std::map<std::string, std::string> texts() const {
    std::map<std::string, std::string> texts;
    if (!is(&Json::is_object, "an object")) return texts;
    for (const auto& [key, json] : json_->items()) texts[key] = Node(&json, path_ + "." + key, problem_).text();
    return texts;
  }

  [[nodiscard]] std::string text() const { return is(&Json::is_string, "text") ? json_->get<std::string>() : ""; }
  [[nodiscard]] double number() const { return is(&Json::is_number, "a number") ? json_->get<double>() : 0; }
  [[nodiscard]] bool truth() const { return is(&Json::is_boolean, "true or false") && json_->get<bool>(); }

  [[nodiscard]] std::size_t count() const {
    constexpr double max_count = 1e6;
    const double value = number();
    const bool is_count = value >= 0 && value <= max_count && value == std::floor(value);
    if (!is_count) complain(fmt::format("is {}, but must be a whole number from 0 to {:.0f}", value, max_count));
    return is_count ? static_cast<std::size_t>(value) : 0;
  }

  void complain(std::string_view how) const {
    if (problem_.empty()) problem_ = fmt::format("{} {}", path_, how);
  }

 private:
  bool is(bool (Json::*test)() const noexcept, std::string_view wanted) const {
    if (json_ != nullptr && (json_->*test)()) return true;
    complain(fmt::format("is {}, but must be {}", description(), wanted));
    return false;
  }

  [[nodiscard]] std::string description() const {
    if (json_ == nullptr) return "missing";
    if (json_->is_structured()) return fmt::format("an {}", json_->type_name());
    return (json_->is_string() ? "the text " : "") + terminal::clipped(json_->dump(), 40);
  }

  const Json* json_;  ///< Null if it is missing.
  std::string path_;
  std::string& problem_;
};

Row row_from_json(const Node& json) {
  Row row{.scenario = json["scenario"].text(), .phase = json["phase"].text(), .unit = json["unit"].text()};
  for (const Node& figure : json["figures"].elements()) {
    row.figures.push_back({.column = figure["column"].text(),
                           .value = figure["value"].number(),
                           .low = figure["low"].number(),
                           .high = figure["high"].number(),
                           .samples = figure["samples"].count(),
                           .evidence = figure["evidence"].truth()});
    if (row.figures.back().low > row.figures.back().high) figure.complain("has a low that is above its high");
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
  std::string problem;
  const Node report(&json, "", problem);
  if (const std::size_t format = report["format"].count(); problem.empty() && format != report_format) {
    return fail(Fault::broken,
                fmt::format("it has format {}, and this version reads format {}; upgrade", format, report_format));
  }
  Measurements measurements{.tool = report["tool"].text(), .meta = report["meta"].texts()};
  for (const Node& row : report["rows"].elements()) measurements.rows.push_back(row_from_json(row));
  if (problem.empty()) return measurements;
  return fail(Fault::broken,
              fmt::format("it is damaged: {}. Mend that, or save it again with --json", printable(problem)));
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
