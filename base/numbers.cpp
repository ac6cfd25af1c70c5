#include "base/numbers.h"

#include <fmt/core.h>

#include <cmath>

#include "base/text.h"

namespace pagewarm {

std::string human_duration(Duration duration) {
  if (duration < 9950ms) return fmt::format("{:.1f} s", to_seconds(duration));
  const auto seconds = std::chrono::round<std::chrono::seconds>(duration).count();
  if (seconds < 60) return fmt::format("{} s", seconds);
  if (seconds < 3600) return fmt::format("{} min {} s", seconds / 60, seconds % 60);
  if (seconds < 86400) return fmt::format("{} h {} min", seconds / 3600, seconds / 60 % 60);
  return fmt::format("{} d {} h", seconds / 86400, seconds / 3600 % 24);
}

std::string clock_time(double seconds) {
  const auto whole = static_cast<std::int64_t>(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::optional<double> parse_clock_time(std::string_view text) {
  const std::vector<std::string_view> parts = split(trimmed(text), ':');
  double seconds = 0;
  for (const std::string_view& part : parts) {
    const double number = parse_number<double>(part).value_or(-1);
    const bool is_sound = !std::signbit(number) && number < (&part == parts.data() ? 1e7 : 60);
    if (!is_sound || parts.size() > 3 || (&part != &parts.back() && number != std::floor(number))) return std::nullopt;
    seconds = seconds * 60 + number;
  }
  return seconds;
}

std::string count_text(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural) {
  const std::string digits = count_text(count);
  if (count == 1) return fmt::format("1 {}", singular);
  return plural.empty() ? fmt::format("{} {}s", digits, singular) : fmt::format("{} {}", digits, plural);
}

std::string figure_text(double value) {
  const double size = std::abs(value);
  if (size == 0) return "0";
  const int decimals = size >= 99.95 ? 0 : size >= 9.995 ? 1 : size >= 0.0995 ? 2 : 3;
  return fmt::format("{:.{}f}", value, decimals);
}

std::string time_text(double ms) {
  if (ms < 999.5) return (ms < 10 ? figure_text(ms) : fmt::format("{:.0f}", ms)) + " ms";
  return ms < 60'000 ? fmt::format("{:.1f} s", ms / 1000) : human_duration(from_seconds(ms / 1000));
}

std::string percent_text(double share) {
  return fmt::format("{:.{}f}%", 100 * share, share > 0 && share < 0.0095 ? 1 : 0);
}

}  // namespace pagewarm
