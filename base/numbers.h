#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"

// Numbers as a sentence or a table gives them.
namespace pagewarm {

/// "0.4 s", "12 s", "3 min 20 s", "2 h 5 min", "3 d 4 h".
[[nodiscard]] std::string human_duration(Duration duration);

/// A time in a film or recording: "1:02:03", "4:05".
[[nodiscard]] std::string clock_time(double seconds);
/// That, or a number of seconds. The last part may have a fraction.
[[nodiscard]] std::optional<double> parse_clock_time(std::string_view text);

/// "12,345".
[[nodiscard]] std::string count_text(std::uint64_t count);

/// "1 page", "12,345 pages". The plural is the singular and an "s" unless given.
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural = "");

/// Three digits or so, and no exponent: "0.042", "7.25", "31.5", "1204".
[[nodiscard]] std::string figure_text(double value);

/// "42 ms", "8.1 s", "3 min 20 s".
[[nodiscard]] std::string time_text(double ms);

/// "97%", and "0.4%" where a whole number would read as nothing.
[[nodiscard]] std::string percent_text(double share);

}  // namespace pagewarm
