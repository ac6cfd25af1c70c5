#pragma once

#include <string>

#include "tools/report/report.h"
#include "tools/terminal/style.h"

namespace pagewarm::report {

/// The report for a terminal, verdict first, within 100 columns.
[[nodiscard]] std::string report_text(const Report& report, const terminal::Style& style);

}  // namespace pagewarm::report
