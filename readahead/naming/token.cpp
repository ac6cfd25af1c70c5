#include "readahead/naming/token.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/text.h"

namespace pagewarm::naming {
namespace {

using CodePoint = utf8proc_int32_t;

/// The bytes that the first code point takes; negative if they are not UTF-8.
utf8proc_ssize_t decode(std::string_view text, CodePoint& code) {
  return utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text), &code);
}

bool is_decimal_digit(CodePoint code) { return utf8proc_category(code) == UTF8PROC_CATEGORY_ND; }

/// Unicode keeps each script's digits in a row, from zero to nine.
CodePoint ascii_digit(CodePoint digit) {
  CodePoint first = digit;
  while (is_decimal_digit(first - 1)) --first;
  return '0' + (digit - first) % 10;
}

bool is_accent(CodePoint code) { return code >= 0x300 && code <= 0x36f; }

/// Letters with a stroke, and the dotless i, do not decompose, yet people leave the difference out as with accents.
CodePoint plain_letter(CodePoint code) {
  constexpr std::u32string_view marked = U"łđøı", plain = U"ldoi";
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
  constexpr CodePoint arabic_decimal_point = 0x66b;
  if (code == arabic_decimal_point) return out.push_back('.');

  constexpr auto options =
      static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
  std::array<CodePoint, 32> parts{};  // The longest decomposition has 18.
  const auto count = utf8proc_decompose_char(code, parts.data(), std::ssize(parts), options, nullptr);
  for (utf8proc_ssize_t at = 0; at < std::min(count, std::ssize(parts)); ++at) {
    if (is_accent(parts[at])) continue;
    out.push_back(is_decimal_digit(parts[at]) ? ascii_digit(parts[at]) : plain_letter(parts[at]));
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

Character::Kind ascii_kind(char byte) {
  if (byte >= '0' && byte <= '9') return Character::Kind::digit;
  if (byte >= 'a' && byte <= 'z') return Character::Kind::letter;
  if (byte == '(' || byte == '[' || byte == '{') return Character::Kind::opening_bracket;
  if (byte == ')' || byte == ']' || byte == '}') return Character::Kind::closing_bracket;
  return Character::Kind::gap;
}

Character::Kind wide_kind(CodePoint code) {
  const utf8proc_category_t category = utf8proc_category(code);
  // Corner quotes hold titles, where the other brackets hold tags.
  if (code >= CodePoint{U'「'} && code <= CodePoint{U'』'}) return Character::Kind::gap;
  if (category == UTF8PROC_CATEGORY_PS) return Character::Kind::opening_bracket;
  if (category == UTF8PROC_CATEGORY_PE) return Character::Kind::closing_bracket;
  if (category > UTF8PROC_CATEGORY_NO) return Character::Kind::gap;
  const bool thai_or_lao = code >= 0xe00 && code <= 0xeff;
  constexpr CodePoint first_east_asian = 0x2e80;
  return thai_or_lao || code >= first_east_asian ? Character::Kind::sign : Character::Kind::letter;
}

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

/// The bytes of the token that `text` starts with.
std::size_t token_length(std::string_view text, Character first) {
  std::size_t length = first.bytes;
  while (first.kind != Character::Kind::sign && length < text.size()) {
    const Character next = first_character(text.substr(length));
    if (next.kind != first.kind) break;
    length += next.bytes;
  }
  return length;
}

Token::Kind token_kind(Character::Kind kind) {
  if (kind == Character::Kind::digit) return Token::Kind::digits;
  return kind == Character::Kind::sign ? Token::Kind::sign : Token::Kind::word;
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

Character first_character(std::string_view text) {
  if (is_ascii(text.front())) return {ascii_kind(text.front()), 1};
  CodePoint code = 0;
  const utf8proc_ssize_t bytes = decode(text, code);
  // A stray byte is most likely a letter in an older encoding.
  if (bytes <= 0) return {Character::Kind::letter, 1};
  return {wide_kind(code), static_cast<std::size_t>(bytes)};
}

Tokens split_tokens(std::string_view text) {
  constexpr std::size_t usual_count = 16;
  Tokens tokens;
  tokens.reserve(std::min(text.size(), usual_count));
  std::size_t depth = 0, gap_start = 0;
  bool opened = false;
  for (std::size_t at = 0; at < text.size();) {
    const Character character = first_character(text.substr(at));
    if (character.kind >= Character::Kind::gap) {
      opened |= character.kind == Character::Kind::opening_bracket;
      if (character.kind == Character::Kind::opening_bracket) ++depth;
      if (character.kind == Character::Kind::closing_bracket && depth > 0) --depth;
      at += character.bytes;
      continue;
    }
    const std::size_t length = token_length(text.substr(at), character);
    tokens.push_back({.text = std::string(text.substr(at, length)),
                      .gap = std::string(text.substr(gap_start, at - gap_start)),
                      .kind = token_kind(character.kind),
                      .bracketed = depth > 0,
                      .opens_bracket = opened && depth > 0});
    gap_start = at += length;
    opened = false;
  }
  return tokens;
}

}  // namespace pagewarm::naming
