#include "readahead/naming/numbers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/text.h"
#include "readahead/naming/vocabulary.h"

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
  for (const auto& [glyphs, value] : han) {
    if (token.kind == Token::Kind::sign && glyphs.find(token.text) != std::string_view::npos) return value;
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

/// Whatever the keyword, the words after one keep each other company.
std::string place_of(const Tokens& tokens, std::size_t at) {
  return follows_keyword(tokens, at) ? "#" : at == 0 ? "" : tokens[at - 1].text;
}

void make_number(Token& token, Token::Kind kind, std::uint64_t value) {
  token.kind = kind;
  token.text = std::to_string(value);
  token.position = Position::word;
  if (token.meaning != Meaning::half && token.meaning != Meaning::nth) token.meaning = Meaning::none;
}

/// Zero unless the token could be a day, a month or a week.
unsigned small_number(const Token& token) {
  const bool is_short = token.kind == Token::Kind::digits && token.text.size() <= 2;
  return is_short ? parse_number<unsigned>(token.text).value_or(0) : 0;
}

/// Of two months, as a double issue has, the year is the second's.
void join_date(Tokens& tokens, std::size_t first, std::string_view form) {
  std::map<char, std::string> fields;
  for (std::size_t at = 0; at < form.size(); ++at) fields[form[at]] = tokens[first + at].text;
  if (fields.contains('M')) fields['m'] = std::to_string(month_like(fields['M']));
  make_number(tokens[first], Token::Kind::digits, *parse_number<unsigned>(fields['Y']));
  tokens[first].fraction = fmt::format("{:0>2}{:0>2}", fields['m'], fields['d']);
  tokens[first].is_date = true;
  tokens.erase(tokens.begin() + first + 1, tokens.begin() + first + form.size());
}

bool digits_follow(const Tokens& tokens, std::size_t at) {
  if (at + 1 == tokens.size() || !tokens[at].is_number() || tokens[at].is_year()) return false;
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

bool is_quarter(std::string_view part) { return part == "25" || part == "5" || part == "75"; }

}  // namespace

void read_spelled_numbers(Tokens& tokens) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::optional<Spelled> number = spelled_at(tokens, at);
    if (!number) continue;
    make_number(tokens[at], Token::Kind::spelled, number->value);
    tokens.erase(tokens.begin() + at + 1, tokens.begin() + number->end);
  }
}

bool could_be_numeral(const Tokens& tokens, std::size_t at) {
  const Token& token = tokens[at];
  if (roman_value(token.text) == 0 && (token.meaning != Meaning::numeral || at == 0)) return false;
  if (!stands_apart(tokens, at) || !stands_apart(tokens, at + 1)) return false;
  if (follows_keyword(tokens, at) || at + 1 == tokens.size()) return true;
  return tokens[at + 1].gap.size() > 1 && !tokens[at + 1].is_number();
}

void Numerals::observe(const Tokens& tokens) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (could_be_numeral(tokens, at)) by_place_[place_of(tokens, at)].insert(tokens[at].text);
  }
  if (!tokens.empty()) last_words_.insert(tokens.back().text);
}

bool Numerals::is_numeral(const Tokens& tokens, std::size_t at) const {
  const auto is_small = [](const std::string& text) { return text.find_first_not_of("ivx") == std::string::npos; };
  const auto is_long = [](const std::string& text) { return text.size() > 1; };
  const auto found = could_be_numeral(tokens, at) ? by_place_.find(place_of(tokens, at)) : by_place_.end();
  if (found == by_place_.end()) return false;
  if (follows_keyword(tokens, at))
    return is_small(tokens[at].text) || std::ranges::count_if(found->second, is_long) >= 2;
  if (found->second.size() < (at == 0 ? 3 : 2)) return false;
  return tokens[at].meaning == Meaning::numeral ||
         std::ranges::any_of(found->second, [&](const std::string& text) { return is_long(text) && is_small(text); });
}

bool Numerals::ends_in_counting_letter(const Tokens& tokens, std::size_t at, bool is_video) const {
  const std::string& word = tokens[at].text;
  const auto has = [&](int letter) { return last_words_.contains(word.substr(0, word.size() - 1) + char(letter)); };
  const bool is_last = at + 1 == tokens.size();
  if (at == 0 || word.back() < 'a' || word.back() > 'h') return false;
  if (word.size() == 1 && follows_keyword(tokens, at))
    return is_last || (stands_apart(tokens, at + 1) && !tokens[at + 1].continues_phrase());
  const bool after_count = tokens[at - 1].is_number() && !tokens[at - 1].is_year();
  return is_video && is_last && !after_count && (has(word.back() - 1) || has(word.back() + 1));
}

void Numerals::apply(Tokens& tokens, bool is_video) const {
  // Backwards, so that each is judged by the word before it as that was observed.
  for (std::size_t at = tokens.size(); at-- > 0;) {
    Token& token = tokens[at];
    if (is_numeral(tokens, at)) {
      make_number(token, Token::Kind::roman, token.value + roman_value(token.text));
    } else if (ends_in_counting_letter(tokens, at, is_video)) {
      make_number(token, Token::Kind::spelled, token.text.back() - 'a' + 1);
    }
  }
}

void Dates::observe(const Tokens& tokens) {
  constexpr unsigned last_month = 12;
  const bool may_have_date = tokens.size() == 1 || std::ranges::any_of(tokens, &Token::is_year);
  ++(may_have_date ? names_ : other_names_);
  for (std::span rest(tokens); may_have_date && !rest.empty(); rest = rest.subspan(1)) {
    if (month_like(rest[0].text) > 0) {
      ++months_;
      ++names_by_month_[rest[0].text];
    }
    month_first_seen_ |= has_form(rest, "mdY") && small_number(rest[1]) > last_month;
  }
}

/// A word that every name has is a title.
bool Dates::is_month_here(const Token& word) const {
  const auto found = names_by_month_.find(word.text);
  return found != names_by_month_.end() && found->second < names_ && names_by_month_.size() > 1 && months_ * 2 > names_;
}

/// In a form, Y is a year, M a month's name, m a month's or a week's number, d a day and w a short word, such as "de".
bool Dates::has_form(std::span<const Token> tokens, std::string_view form) const {
  const auto fits = [&](char field, const Token& token) {
    if (field == 'M') return token.meaning == Meaning::month || is_month_here(token);
    if (field == 'w') return !token.is_number() && token.text.size() == 2;
    return field == 'Y' ? token.is_year() : small_number(token) > 0 && (field == 'm' || small_number(token) <= 31);
  };
  if (tokens.size() < form.size() || !std::ranges::equal(form, tokens.first(form.size()), fits)) return false;
  const std::string& gap = tokens[1].gap;
  if (form.find('m') < form.size()) return gap.size() == 1 && gap == (form == "Ym" ? "-" : tokens[2].gap);
  // The 5 is no day in "Title 05 (March 2023)", nor in a lone "05 May 1968". "Black March (2023)" has no month.
  if (form[0] == 'd') return (gap.size() <= 1 || gap == ". ") && !tokens[2].opens_bracket && names_ > other_names_;
  return form.ends_with('d') ? tokens[2].gap.size() == 1
                             : !tokens[form.size() - 1].opens_bracket || is_month_here(tokens[0]);
}

void Dates::apply(Tokens& tokens) const {
  static const std::vector<std::string_view> forms = split("dmY mdY Ymd Ym MdY dMY MMY MwY MY YMd YM", ' ');
  if (tokens.size() == 1 && is_month_here(tokens[0]))
    make_number(tokens[0], Token::Kind::spelled, month_like(tokens[0].text));
  if (std::ranges::none_of(tokens, &Token::is_year)) return;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    // "Title.c10.5.2022" holds no date, but "9. Bölüm 10.5.2022" does.
    const bool after_count = at > 1 && tokens[at - 2].is_number() && !tokens[at].gap.empty();
    if (at > 0 && tokens[at - 1].is_keyword() && tokens[at].is_number() && !after_count) continue;
    const auto fits = [&](std::string_view form) { return has_form(std::span(tokens).subspan(at), form); };
    const auto form = std::find_if(forms.begin() + (month_first_seen_ ? 1 : 0), forms.end(), fits);
    if (form != forms.end()) join_date(tokens, at, *form);
  }
}

void Fractions::observe(const Tokens& tokens) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!has_fraction(tokens, at)) continue;
    parts_by_whole_[std::string(tokens[at].whole())].insert(tokens[at + 1].text);
    counted_ |= has_fraction(tokens, ++at);  // A number has only one point.
  }
}

void Fractions::conclude() {
  for (const auto& [whole, parts] : parts_by_whole_) counted_ |= shows_counting(parts);
}

void Fractions::apply(Tokens& tokens) const {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const bool thousands = has_thousands(tokens, at);
    if (!thousands && !has_fraction(tokens, at)) continue;
    Token& number = tokens[at];
    (thousands ? number.text : number.fraction) += tokens[at + 1].text;
    const auto found = thousands || !counted_ ? parts_by_whole_.end() : parts_by_whole_.find(number.whole());
    number.fraction_counts = found != parts_by_whole_.end() && !std::ranges::all_of(found->second, is_quarter);
    tokens.erase(tokens.begin() + at + 1);
  }
}

}  // namespace pagewarm::naming
