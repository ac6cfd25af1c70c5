#include "readahead/naming/token.h"

#include <cstddef>

#include "readahead/naming/fold.h"

namespace pagewarm::naming {
namespace {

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
