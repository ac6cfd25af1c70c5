#include "tools/terminal/shell_word.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"

namespace pagewarm::terminal {
namespace {

bool needs_no_quotes(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
         std::string_view("/._-+:,@").find(c) != std::string_view::npos;
}

/// The one form of quoting that can spell out any byte.
std::string in_dollar_quotes(std::string_view name) {
  std::string word = "$'";
  for (const char c : name) {
    word +=
        needs_no_quotes(c) || c == ' ' ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
  }
  return word + "'";
}

}  // namespace

std::string shell_word(std::string_view name) {
  if (!name.empty() && std::ranges::all_of(name, needs_no_quotes)) return std::string(name);
  if (printable(name) != name) return in_dollar_quotes(name);
  std::string word = "'";
  for (const char c : name) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
}

}  // namespace pagewarm::terminal
