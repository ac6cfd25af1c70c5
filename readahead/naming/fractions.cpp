#include "readahead/naming/fractions.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "base/text.h"

namespace pagewarm::naming {
namespace {

bool digits_follow(const Tokens& tokens, std::size_t at) {
  return at + 1 < tokens.size() && tokens[at].is_number() && tokens[at + 1].kind == Token::Kind::digits;
}

bool has_fraction(const Tokens& tokens, std::size_t at) {
  if (!digits_follow(tokens, at)) return false;
  const Token& next = tokens[at + 1];
  return (next.gap == "." && !next.is_year()) || (next.gap == "," && next.text.size() <= 2);
}

bool has_thousands(const Tokens& tokens, std::size_t at) {
  if (!digits_follow(tokens, at) || tokens[at].text.size() > 2 || tokens[at].text.starts_with('0')) return false;
  return tokens[at + 1].gap == "," && tokens[at + 1].text.size() == 3;
}

/// Nobody writes one tenth as .10 beside .9, and true fractions do not come in steps of a hundredth.
bool shows_counting(const std::set<std::string>& parts) {
  const bool has_short = std::ranges::any_of(parts, [](const std::string& part) { return part.size() == 1; });
  return std::ranges::any_of(parts, [&](const std::string& part) {
    const unsigned value = parse_number<unsigned>(part).value_or(0);
    if (value < 10 || part.starts_with('0')) return false;
    return (has_short && value % 10 == 0 && value != 50) || (value == 11 && parts.contains("9")) ||
           parts.contains(std::to_string(value - 1));
  });
}

bool only_quarters(const std::set<std::string>& parts) {
  return std::ranges::all_of(parts,
                             [](const std::string& part) { return part == "25" || part == "5" || part == "75"; });
}

}  // namespace

void Fractions::observe(const Tokens& tokens) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!has_fraction(tokens, at)) continue;
    Parts& parts = by_whole_[std::string(tokens[at].whole())];
    parts.seen.insert(tokens[++at].text);
    parts.counted |= has_fraction(tokens, at);  // A number has only one point.
  }
}

void Fractions::conclude() {
  bool any_counted = false;
  for (auto& [whole, parts] : by_whole_) any_counted |= parts.counted |= shows_counting(parts.seen);
  for (auto& [whole, parts] : by_whole_) parts.counted |= any_counted && !only_quarters(parts.seen);
}

void Fractions::apply(Tokens& tokens) const {
  std::size_t kept = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at, ++kept) {
    const bool thousands = has_thousands(tokens, at), fraction = has_fraction(tokens, at);
    if (kept != at) tokens[kept] = std::move(tokens[at]);
    Token& number = tokens[kept];
    if (thousands) number.text += tokens[++at].text;
    if (!fraction) continue;
    number.fraction = tokens[++at].text;
    const auto found = by_whole_.find(number.whole());
    number.fraction_counts = found != by_whole_.end() && found->second.counted;
  }
  tokens.resize(kept);
}

}  // namespace pagewarm::naming
