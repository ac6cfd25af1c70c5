#include "readahead/naming/token.h"

#include <utf8proc.h>

#include <array>
#include <optional>
#include <utility>

#include "base/text.h"

namespace pagewarm::naming {
namespace {

using CodePoint = utf8proc_int32_t;

/// The bytes that the first code point takes; negative if they are not UTF-8.
utf8proc_ssize_t decode(std::string_view text, CodePoint& code) {
  return utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text), &code);
}

bool is_decimal_digit(CodePoint code) { return utf8proc_category(code) == UTF8PROC_CATEGORY_ND; }

CodePoint plainest(CodePoint code) {
  // Unicode keeps each script's digits in a row, from zero to nine.
  CodePoint zero = code;
  while (is_decimal_digit(code) && is_decimal_digit(zero - 1)) --zero;
  if (is_decimal_digit(code)) return '0' + (code - zero) % 10;
  // Letters with a stroke, and the dotless i, do not decompose, yet people leave the difference out as with accents.
  constexpr std::u32string_view marked = U"łđøı\u066b", plain = U"ldoi.";  // The last is Arabic's decimal point.
  const std::size_t at = marked.find(static_cast<char32_t>(code));
  return at == std::u32string_view::npos ? code : static_cast<CodePoint>(plain[at]);
}

void append_folded(std::vector<CodePoint>& out, CodePoint code) {
  // Decomposed, "10½" would read as 101 and 2.
  if (code == CodePoint{U'½'}) {
    if (out.empty() || !is_decimal_digit(out.back())) out.push_back('0');
    out.push_back('.');
    return out.push_back('5');
  }
  constexpr auto options =
      static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
  std::array<CodePoint, 32> parts{};  // The longest decomposition has 18.
  const auto count = utf8proc_decompose_char(code, parts.data(), std::ssize(parts), options, nullptr);
  for (utf8proc_ssize_t at = 0; at < std::min(count, std::ssize(parts)); ++at) {
    const bool is_accent = parts[at] >= 0x300 && parts[at] <= 0x36f;
    if (!is_accent) out.push_back(plainest(parts[at]));
  }
}

/// Moves `codes`, composed and as UTF-8, to the end of `out`.
void flush_composed(std::vector<CodePoint>& codes, std::string& out) {
  const auto count = std::ssize(codes);
  codes.push_back(0);  // The text is written over the code points, and needs room for its terminator.
  const auto bytes = utf8proc_reencode(codes.data(), count, UTF8PROC_COMPOSE);
  if (bytes > 0) out.append(reinterpret_cast<const char*>(codes.data()), bytes);
  codes.clear();
}

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

struct Character {
  std::optional<Token::Kind> kind;  ///< Nothing for a space, punctuation or a symbol.
  std::size_t bytes = 1;
  int nesting = 0;  ///< 1 for an opening bracket, and -1 for a closing one.
};

Character first_character(std::string_view text) {
  CodePoint code = 0;
  const utf8proc_ssize_t decoded = decode(text, code);
  if (decoded <= 0) return {Token::Kind::word};  // A stray byte is most likely a letter in an older encoding.
  const auto bytes = static_cast<std::size_t>(decoded);
  const utf8proc_category_t category = utf8proc_category(code);
  // Corner quotes hold titles, where the other brackets hold tags.
  if (code >= CodePoint{U'「'} && code <= CodePoint{U'』'}) return {.bytes = bytes};
  if (category == UTF8PROC_CATEGORY_PS) return {.bytes = bytes, .nesting = 1};
  if (category > UTF8PROC_CATEGORY_NO) return {.bytes = bytes, .nesting = category == UTF8PROC_CATEGORY_PE ? -1 : 0};
  if (category == UTF8PROC_CATEGORY_ND) return {Token::Kind::digits, bytes};
  const bool thai_or_lao = code >= 0xe00 && code <= 0xeff;
  constexpr CodePoint first_east_asian = 0x2e80;
  return {thai_or_lao || code >= first_east_asian ? Token::Kind::sign : Token::Kind::word, bytes};
}

}  // namespace

std::string folded(std::string_view name) {
  if (std::ranges::all_of(name, is_ascii)) return lower_ascii(name);
  std::string out;
  std::vector<CodePoint> codes;
  while (!name.empty()) {
    CodePoint code = 0;
    const utf8proc_ssize_t bytes = decode(name, code);
    if (bytes > 0) {
      append_folded(codes, code);
    } else {
      flush_composed(codes, out);
      out += name.front();
    }
    name.remove_prefix(std::max<utf8proc_ssize_t>(bytes, 1));
  }
  flush_composed(codes, out);
  return out;
}

Tokens split_tokens(std::string_view text) {
  constexpr std::size_t usual_count = 16;
  Tokens tokens;
  tokens.reserve(std::min(text.size(), usual_count));
  std::string gap;
  int depth = 0;
  bool opened = false;
  while (!text.empty()) {
    const auto [kind, bytes, nesting] = first_character(text);
    const bool goes_on = gap.empty() && !tokens.empty() && kind == tokens.back().kind && kind != Token::Kind::sign;
    if (kind && !goes_on) {
      tokens.push_back(
          {.gap = std::exchange(gap, {}), .kind = *kind, .bracketed = depth > 0, .opens_bracket = opened && depth > 0});
    }
    (kind ? tokens.back().text : gap) += text.substr(0, bytes);
    opened = !kind && (opened || nesting > 0);
    depth = std::max(depth + nesting, 0);
    text.remove_prefix(bytes);
  }
  return tokens;
}

}  // namespace pagewarm::naming
