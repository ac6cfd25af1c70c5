#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

// Times as users type and read them. All are milliseconds since the epoch.
namespace pagewarm::report {

/// A date alone stands for its first instant as the start of a period, and for the next day's as the end.
enum class Edge { start, end };

/// ISO 8601 in its calendar, ordinal and week forms, extended or basic; or an age, such as "2h" or "1d12h".
/// Without a zone it is UTC, like the trace files' days and every time that the report prints.
Result<std::int64_t> parse_time(std::string_view text, Edge edge, std::int64_t now);

/// "2026-10-29 18:00:05".
[[nodiscard]] std::string clock_text(std::int64_t t);

/// "2026-10-29T18:00:05.250Z".
[[nodiscard]] std::string iso_text(std::int64_t t);

}  // namespace pagewarm::report
