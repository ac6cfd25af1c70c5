#include "readahead/naming/sort_key.h"

#include <algorithm>
#include <tuple>

#include "base/text.h"

namespace pagewarm::naming {
namespace {

/// The count of digits goes first, so that a longer number is a greater one.
void append_digits(std::string& key, std::string_view digits) {
  constexpr std::size_t base = 64;
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  key += static_cast<char>('0' + std::min(digits.size() / base, base));
  key += static_cast<char>('0' + digits.size() % base);
  key += digits;
}

void append_number(std::string& key, const Token& token) {
  append_digits(key, token.text);
  if (token.fraction_counts) return append_digits(key, token.fraction);
  key.append(token.fraction, 0, token.fraction.find_last_not_of('0') + 1);
}

}  // namespace

Number number_of(const Token& token) {
  Number number{.value = parse_number<double>(token.text + '.' + token.fraction + '0').value_or(0)};
  append_number(number.key, token);
  // Issues before the first are written "#-1", or " -1" where no sign is used.
  if (token.gap.ends_with("#-") || ((token.gap.ends_with(" -") || token.gap == "_-") && number.value == 1)) {
    number = {{'-', static_cast<char>('z' - std::min(number.value, 100.0))}, -number.value};
  }
  return number;
}

Rank rank_of(std::span<const Token> tokens, std::size_t at) {
  const Token& token = tokens[at];
  const bool after_number = at > 0 && tokens[at - 1].is_number();
  if (token.is_number()) return after_number && token.gap == "#" ? Rank::suffix : Rank::number;
  return after_number && token.gap.empty() && token.kind == Token::Kind::word ? Rank::suffix : Rank::word;
}

void append_token(std::string& key, Rank rank, const Token& token) {
  key += static_cast<char>(rank);
  if (token.is_number()) {
    append_number(key, token);
  } else {
    key += token.text;
  }
  key += static_cast<char>(Rank::end);
}

std::string natural_key(std::span<const Token> tokens, bool with_tags) {
  std::string key;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (with_tags || !tokens[at].bracketed) append_token(key, rank_of(tokens, at), tokens[at]);
  }
  return key;
}

std::string joined_key(std::initializer_list<std::string_view> fields) {
  std::string key;
  for (const std::string_view field : fields) key.append(field).push_back('\0');
  return key;
}

std::vector<std::size_t> sorted_positions(std::span<const std::string_view> names,
                                          const std::function<std::string(std::size_t)>& key_at) {
  std::vector<std::size_t> positions(names.size());
  std::vector<std::string> keys(names.size());
  for (std::size_t at = 0; at < names.size(); ++at) std::tie(positions[at], keys[at]) = std::pair(at, key_at(at));
  std::ranges::sort(positions, [&](std::size_t a, std::size_t b) {
    return std::tie(keys[a], names[a], a) < std::tie(keys[b], names[b], b);
  });
  return positions;
}

}  // namespace pagewarm::naming
