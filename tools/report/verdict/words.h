#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "base/time.h"
#include "tools/compare/diff_text.h"
#include "tools/report/analysis/findings.h"
#include "tools/terminal/layout.h"

// Numbers as the report's sentences give them.
namespace pagewarm::report {

using terminal::count_text;

/// "42 ms", "8.1 s", "3 min 20 s".
[[nodiscard]] inline std::string time_text(double ms) {
  if (ms < 999.5) return (ms < 10 ? compare::figure_text(ms) : fmt::format("{:.0f}", ms)) + " ms";
  return ms < 60'000 ? fmt::format("{:.1f} s", ms / 1000) : terminal::human_duration(from_seconds(ms / 1000));
}

/// "97%", and "0.4%" where a whole number would read as nothing.
[[nodiscard]] inline std::string percent_text(double share) {
  return fmt::format("{:.{}f}%", 100 * share, share > 0 && share < 0.0095 ? 1 : 0);
}

/// "36 of 240 loads".
[[nodiscard]] inline std::string rate_text(const Rate& rate, std::string_view singular, std::string_view plural = "") {
  return fmt::format("{} of {}", count_text(rate.hit), terminal::counted(rate.all, singular, plural));
}

}  // namespace pagewarm::report
