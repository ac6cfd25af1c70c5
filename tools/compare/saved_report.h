#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "base/result.h"
#include "tools/compare/comparison.h"

// What the --json reports of both tools have in common. Users keep them, so every format must stay readable.
namespace pagewarm::compare {

inline constexpr int report_format = 1;

/// Sets `format`, `tool`, `meta` and `rows` in a report.
void add_to_json(nlohmann::ordered_json& report, const Measurements& measurements);

/// Sets `diff` in a report.
void add_to_json(nlohmann::ordered_json& report, const Diff& diff);

/// Indented, with a line end. A byte that is not UTF-8 becomes U+FFFD.
[[nodiscard]] std::string json_text(const nlohmann::ordered_json& report);

/// Reads a file that --json wrote. With `tool`, a report of any other tool is refused. Errors name the file.
Result<Measurements> read_report(const std::string& path, std::string_view tool = {});

}  // namespace pagewarm::compare
