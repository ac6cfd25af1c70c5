#pragma once

#include <string>

#include "tools/compare/comparison.h"
#include "tools/report/report.h"

namespace pagewarm::report {

/// Every number of the text report, and the rows that a later comparison needs. Its names are promises.
[[nodiscard]] std::string report_json(const Report& report);

/// What --diff prints under --json.
[[nodiscard]] std::string diff_json(const compare::Diff& diff);

}  // namespace pagewarm::report
