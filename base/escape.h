#pragma once

#include <optional>
#include <string>
#include <string_view>

// File names may hold any bytes. These keep them text wherever they go. A byte that is not UTF-8 becomes U+FFFD.
namespace pagewarm {

[[nodiscard]] std::string valid_utf8(std::string_view bytes);

/// Appends a JSON string, quotes included.
void append_json_string(std::string& out, std::string_view bytes);

/// Safe as element text and inside a quoted attribute.
[[nodiscard]] std::string html_escaped(std::string_view bytes);

/// For terminals and logs: control and direction-changing characters are spelled out, as in "\u{1b}".
[[nodiscard]] std::string printable(std::string_view bytes);

/// Percent-encodes a path for a URL, keeping its slashes and losing no byte.
[[nodiscard]] std::string url_encoded(std::string_view path);

/// Nothing if a percent sign is not followed by two hex digits. A plus sign stays one.
[[nodiscard]] std::optional<std::string> url_decoded(std::string_view text);

}  // namespace pagewarm
