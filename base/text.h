#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pagewarm {

[[nodiscard]] std::string lower_ascii(std::string_view text);
[[nodiscard]] bool equal_ignoring_case(std::string_view a, std::string_view b);

/// Without leading and trailing spaces, tabs and line ends.
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// Every part, the empty ones too. The parts point into `text`.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

/// Nothing unless all of `text` is one number that fits.
template <class Number>
[[nodiscard]] std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// "612 KB", "1.4 GB": powers of 1,024.
[[nodiscard]] std::string human_bytes(std::uint64_t bytes);

}  // namespace pagewarm
