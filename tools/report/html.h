#pragma once

#include <string>

#include "tools/report/report.h"

namespace pagewarm::report {

/// One page that needs nothing else: no script, and no request for anything.
[[nodiscard]] std::string report_html(const Report& report);

}  // namespace pagewarm::report
