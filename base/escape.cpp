#include "base/escape.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <charconv>

namespace pagewarm {
namespace {

/// Calls `visit(code point, its bytes)` for each character.
template <class Visit>
void for_each_character(std::string_view bytes, Visit visit) {
  while (!bytes.empty()) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()), std::ssize(bytes), &code);
    if (length > 0) {
      visit(code, bytes.substr(0, length));
    } else {
      visit(0xFFFD, std::string_view("\xEF\xBF\xBD"));
    }
    bytes.remove_prefix(std::max<utf8proc_ssize_t>(length, 1));
  }
}

bool is_plain_json(char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; }

bool steers_terminal(int code) {
  const bool control = code < 0x20 || (code >= 0x7F && code <= 0x9F);
  const bool direction = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return control || direction;
}

bool is_plain_url(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '-' && c <= '9') || c == '_' || c == '~';
}

}  // namespace

std::string valid_utf8(std::string_view bytes) {
  std::string out;
  for_each_character(bytes, [&](int, std::string_view character) { out += character; });
  return out;
}

void append_json_string(std::string& out, std::string_view bytes) {
  const auto plain = static_cast<std::size_t>(std::ranges::find_if_not(bytes, is_plain_json) - bytes.begin());
  out += '"';
  out += bytes.substr(0, plain);
  for_each_character(bytes.substr(plain), [&](int code, std::string_view character) {
    if (code == '"' || code == '\\') out += '\\';
    // Some line splitters break at the three after the controls.
    if (code < 0x20 || code == 0x85 || code == 0x2028 || code == 0x2029) {
      out += fmt::format("\\u{:04x}", code);
    } else {
      out += character;
    }
  });
  out += '"';
}

std::string html_escaped(std::string_view bytes) {
  std::string out;
  for_each_character(bytes, [&](int code, std::string_view character) {
    if (code == '&' || code == '<' || code == '>' || code == '"' || code == '\'') {
      out += fmt::format("&#{};", code);
    } else {
      out += character;
    }
  });
  return out;
}

std::string printable(std::string_view bytes) {
  std::string out;
  for_each_character(bytes, [&](int code, std::string_view character) {
    if (steers_terminal(code)) {
      out += fmt::format("\\u{{{:x}}}", code);
    } else {
      out += character;
    }
  });
  return out;
}

std::string url_encoded(std::string_view path) {
  std::string out;
  for (const char c : path) {
    if (is_plain_url(c)) {
      out += c;
    } else {
      out += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return out;
}

std::optional<std::string> url_decoded(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      out += text[at];
      continue;
    }
    if (text.size() - at < 3) return std::nullopt;
    unsigned char byte = 0;
    const char* digits = &text[at + 1];
    if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) return std::nullopt;
    out += static_cast<char>(byte);
    at += 2;
  }
  return out;
}

}  // namespace pagewarm
