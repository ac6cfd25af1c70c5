#include "readahead/naming/numbers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"

namespace pagewarm::naming {
namespace {

struct Glyphs {
  std::string_view text;
  unsigned value;
};

/// A number, and where its tokens end.
struct Spelled {
  std::uint64_t value = 0;
  std::size_t end = 0;
};

std::optional<unsigned> han_value(const Token& token) {
  constexpr Glyphs han[] = {{"〇零", 0},  {"一壱壹", 1}, {"二弐貳贰两兩", 2}, {"三参參叁", 3}, {"四肆", 4},
                            {"五伍", 5},  {"六陸陆", 6}, {"七柒", 7},         {"八捌", 8},     {"九玖", 9},
                            {"十拾", 10}, {"廿", 20},    {"百佰", 100},       {"千仟", 1000}};
  if (token.kind != Token::Kind::sign) return std::nullopt;
  for (const auto& [glyphs, value] : han) {
    if (glyphs.find(token.text) != std::string_view::npos) return value;
  }
  return std::nullopt;
}

/// Reads both "二百五" and "二〇五".
Spelled read_han(const Tokens& tokens, std::size_t first) {
  constexpr std::size_t longest = 12;
  std::uint64_t total = 0, digits = 0;
  std::size_t at = first;
  for (; at < std::min(tokens.size(), first + longest) && (at == first || tokens[at].gap.empty()); ++at) {
    const std::optional<unsigned> value = han_value(tokens[at]);
    if (!value) break;
    if (*value < 10) {
      digits = digits * 10 + *value;
    } else {
      total += std::max<std::uint64_t>(std::exchange(digits, 0), 1) * *value;
    }
  }
  return {total + digits, at};
}

/// Each word must fit in the room that the one before leaves: "twenty one", but not "one two".
Spelled read_words(const Tokens& tokens, std::size_t first) {
  Spelled number{tokens[first].value, first + 1};
  for (std::size_t at = first + 1; at < tokens.size() && tokens[at].gap.size() == 1; ++at) {
    if (tokens[at].text == "and") continue;
    if (tokens[at].meaning != Meaning::numeral) break;
    const unsigned value = tokens[at].value;
    const bool multiplies = value == 100 && number.value < 10;
    const bool adds = number.value >= 20 && number.value % (value < 10 ? 10 : 100) == 0;
    if (!multiplies && !adds) break;
    number = {multiplies ? number.value * value : number.value + value, at + 1};
  }
  return number;
}

bool follows_keyword(const Tokens& tokens, std::size_t at) {
  return at > 0 && tokens[at - 1].is_keyword() && tokens[at - 1].position == Position::word;
}

bool stands_apart(const Tokens& tokens, std::size_t at) {
  return at == 0 || at == tokens.size() || !tokens[at].gap.empty();
}

std::optional<Spelled> spelled_at(const Tokens& tokens, std::size_t at) {
  const Token& token = tokens[at];
  if (token.meaning == Meaning::numeral && follows_keyword(tokens, at)) return read_words(tokens, at);

  const bool before_keyword = at + 1 < tokens.size() && tokens[at + 1].is_keyword();
  if (token.meaning == Meaning::nth && before_keyword) return Spelled{token.value, at + 1};

  const Spelled number = token.meaning == Meaning::half ? Spelled{token.value, at + 1} : read_han(tokens, at);
  if (number.end == at) return std::nullopt;
  if (at > 0 && tokens[at - 1].meaning == Meaning::number_sign && token.meaning != Meaning::half) return number;
  const bool starts = stands_apart(tokens, at) || tokens[at - 1].is_keyword() || tokens[at - 1].is_number() ||
                      tokens[at - 1].is_place();
  const bool counted = number.end < tokens.size() && tokens[number.end].position == Position::counter;
  const bool ends = stands_apart(tokens, number.end + (counted ? 1 : 0));
  return ends && (starts || counted || token.text.find(' ') != std::string::npos) ? std::optional(number)
                                                                                  : std::nullopt;
}

/// Zero unless `text` is a numeral as Romans would write it.
unsigned roman_value(std::string_view text) {
  constexpr Glyphs roman[] = {{"m", 1000}, {"cm", 900}, {"d", 500}, {"cd", 400}, {"c", 100}, {"xc", 90}, {"l", 50},
                              {"xl", 40},  {"x", 10},   {"ix", 9},  {"v", 5},    {"iv", 4},  {"i", 1}};
  if (text.find_first_not_of("ivxlcdm") != std::string_view::npos) return 0;
  unsigned total = 0;
  for (const auto& [glyphs, value] : roman) {
    for (int times = 0; times < 3 && text.starts_with(glyphs); ++times) {
      total += value;
      text.remove_prefix(glyphs.size());
    }
  }
  return text.empty() ? total : 0;
}

bool could_be_roman(const Tokens& tokens, std::size_t at) {
  if (tokens[at].kind != Token::Kind::word || roman_value(tokens[at].text) == 0) return false;
  if (!stands_apart(tokens, at) || !stands_apart(tokens, at + 1)) return false;
  if (follows_keyword(tokens, at) || at + 1 == tokens.size()) return true;
  return tokens[at + 1].gap.size() > 1 && !tokens[at + 1].is_number();
}

std::string word_before(const Tokens& tokens, std::size_t at) { return at == 0 ? "" : tokens[at - 1].text; }

void make_number(Token& token, Token::Kind kind, std::uint64_t value) {
  token.kind = kind;
  token.text = std::to_string(value);
  token.position = Position::word;
  if (token.meaning != Meaning::half && token.meaning != Meaning::nth) token.meaning = Meaning::none;
}

constexpr unsigned months = 12;

/// Zero unless the token could be a day of the month.
unsigned day_of(const Token& token) {
  if (token.kind != Token::Kind::digits || token.text.size() > 2) return 0;
  const unsigned day = parse_number<unsigned>(token.text).value_or(0);
  return day <= 31 ? day : 0;
}

bool is_month_name(const Token& token) { return token.meaning == Meaning::month; }

bool is_lone_month(const Tokens& tokens) { return tokens.size() == 1 && is_month_name(tokens[0]); }

/// Such as "31-12-2022" or "12.31.2022".
bool starts_with_numeric_date(std::span<const Token> rest) {
  if (rest.size() < 3 || !rest[2].is_year() || day_of(rest[0]) == 0 || day_of(rest[1]) == 0) return false;
  return rest[1].gap.size() == 1 && rest[1].gap == rest[2].gap;
}

/// Where a date's fields are, counted from its first token.
struct DateFields {
  std::size_t year = 0, month = 0;
  std::optional<std::size_t> day;
};

/// "2022-12-31", and also "2022-12" and a weekly's "2022-51".
std::optional<DateFields> year_first_date(std::span<const Token> rest) {
  if (rest.size() < 2 || !rest[0].is_year() || rest[1].kind != Token::Kind::digits) return std::nullopt;
  if (rest[1].text.size() > 2 || rest[1].gap.size() != 1) return std::nullopt;
  if (rest.size() > 2 && rest[2].gap == rest[1].gap && day_of(rest[2]) > 0) return DateFields{0, 1, 2};
  return rest[1].gap == "-" ? std::optional(DateFields{0, 1}) : std::nullopt;
}

std::optional<DateFields> date_with_month_name(std::span<const Token> rest) {
  if (rest.size() >= 3 && rest[2].is_year()) {
    if (is_month_name(rest[0]) && day_of(rest[1]) > 0) return DateFields{2, 0, 1};
    // In "Title 05 (March 2023)" the 5 is no day.
    if (day_of(rest[0]) > 0 && is_month_name(rest[1]) && rest[1].gap.size() <= 1) return DateFields{2, 1, 0};
  }
  if (rest.size() < 2) return std::nullopt;
  if (is_month_name(rest[0]) && rest[1].is_year() && !rest[1].opens_bracket) return DateFields{1, 0};
  if (!rest[0].is_year() || !is_month_name(rest[1])) return std::nullopt;
  return rest.size() > 2 && rest[2].gap.size() == 1 && day_of(rest[2]) > 0 ? DateFields{0, 1, 2} : DateFields{0, 1};
}

void join_date(Tokens& tokens, std::size_t first, const DateFields& fields) {
  const std::span rest = std::span(tokens).subspan(first);
  const Token& month = rest[fields.month];
  Token& date = rest.front();
  date.fraction = fmt::format("{:0>2}{:0>2}", is_month_name(month) ? std::to_string(month.value) : month.text,
                              fields.day ? rest[*fields.day].text : "");
  date.text = rest[fields.year].text;
  date.kind = Token::Kind::digits;
  date.meaning = Meaning::none;
  date.is_date = true;
  tokens.erase(tokens.begin() + first + 1, tokens.begin() + first + (fields.day ? 3 : 2));
}

bool digits_follow(const Tokens& tokens, std::size_t at) {
  if (at + 1 == tokens.size() || !tokens[at].is_number() || tokens[at].is_date) return false;
  return tokens[at + 1].kind == Token::Kind::digits;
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

void read_spelled_numbers(Tokens& tokens) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::optional<Spelled> number = spelled_at(tokens, at);
    if (!number) continue;
    make_number(tokens[at], Token::Kind::spelled, number->value);
    tokens.erase(tokens.begin() + at + 1, tokens.begin() + number->end);
  }
}

void RomanNumerals::observe(const Tokens& tokens) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!could_be_roman(tokens, at)) continue;
    if (!follows_keyword(tokens, at)) {
      after_word_[word_before(tokens, at)].insert(tokens[at].text);
    } else if (tokens[at].text.size() > 1) {
      long_after_keywords_.insert(tokens[at].text);
    }
  }
}

bool RomanNumerals::is_numeral(const Tokens& tokens, std::size_t at) const {
  if (!could_be_roman(tokens, at)) return false;
  if (follows_keyword(tokens, at)) {
    return tokens[at].text.find_first_not_of("ivx") == std::string::npos || long_after_keywords_.size() >= 2;
  }
  const auto found = after_word_.find(word_before(tokens, at));
  if (found == after_word_.end() || found->second.size() < (at == 0 ? 3 : 2)) return false;
  return std::ranges::any_of(found->second, [](const std::string& text) {
    return text.size() > 1 && text.find_first_not_of("ivx") == std::string::npos;
  });
}

void RomanNumerals::apply(Tokens& tokens) const {
  // Backwards, so that each is judged by the word before it as that was observed.
  for (std::size_t at = tokens.size(); at-- > 0;) {
    if (is_numeral(tokens, at)) make_number(tokens[at], Token::Kind::roman, roman_value(tokens[at].text));
  }
}

void Dates::observe(const Tokens& tokens) {
  if (is_lone_month(tokens)) lone_months_.insert(tokens[0].value);
  for (std::span rest(tokens); !rest.empty(); rest = rest.subspan(1)) {
    if (!starts_with_numeric_date(rest)) continue;
    day_first_seen_ |= day_of(rest[0]) > months;
    month_first_seen_ |= day_of(rest[1]) > months;
  }
}

void Dates::apply(Tokens& tokens) const {
  if (is_lone_month(tokens) && lone_months_.size() > 1) make_number(tokens[0], Token::Kind::spelled, tokens[0].value);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (at > 0 && tokens[at - 1].is_keyword()) continue;  // "Title.c10.5.2022" holds no date.
    const std::span rest = std::span(tokens).subspan(at);
    std::optional<DateFields> fields = year_first_date(rest);
    if (!fields) fields = date_with_month_name(rest);
    if (starts_with_numeric_date(rest)) {
      fields = month_first_seen_ && !day_first_seen_ ? DateFields{2, 0, 1} : DateFields{2, 1, 0};
    }
    if (fields) join_date(tokens, at, *fields);
  }
}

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
