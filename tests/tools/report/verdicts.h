#pragma once

#include <ostream>

#include "tests/tools/report/planted.h"

// What the tests of verdicts have in common.
namespace pagewarm::report {

inline void PrintTo(Cause cause, std::ostream* out) { *out << name_of(cause); }

inline Verdict verdict_of(const Lines& lines) { return report_of({lines}).verdict; }

inline Lines only(Lines lines, std::string_view text, bool wanted = true) {
  std::erase_if(lines, [&](const std::string& line) { return (line.find(text) != std::string::npos) != wanted; });
  return lines;
}

inline trace::Seen warm_read(int /*page*/) { return {.warmed = true, .ms = 2}; }
inline constexpr trace::Ahead quick_batch{.done = 8, .ms = 90, .first_ms = 12, .open_ms = 2, .idle_s = 0};

}  // namespace pagewarm::report
