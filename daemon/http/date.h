#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Times are seconds since the epoch.
namespace pagewarm::http {

/// "Sun, 06 Nov 1994 08:49:37 GMT". Times outside the years 1970 to 9999 are brought to the nearer end.
[[nodiscard]] std::string format_date(std::int64_t time);

/// Also reads HTTP's two obsolete forms.
[[nodiscard]] std::optional<std::int64_t> parse_date(std::string_view text);

}  // namespace pagewarm::http
