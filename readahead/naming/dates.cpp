#include "readahead/naming/dates.h"

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "base/text.h"

namespace pagewarm::naming {
namespace {

constexpr unsigned months = 12;

/// Zero unless the token could be a day of the month.
unsigned day_of(const Token& token) {
  if (token.kind != Token::Kind::digits || token.text.size() > 2) return 0;
  const unsigned day = parse_number<unsigned>(token.text).value_or(0);
  return day <= 31 ? day : 0;
}

bool is_month_name(const Token& token) { return token.meaning == Meaning::month; }

/// Such as "31-12-2022" or "12.31.2022".
bool starts_with_numeric_date(std::span<const Token> rest) {
  if (rest.size() < 3 || !rest[2].is_year() || day_of(rest[0]) == 0 || day_of(rest[1]) == 0) return false;
  return rest[1].gap.size() == 1 && rest[1].gap == rest[2].gap;
}

/// Replaces the first tokens with those at `fields`, as numbers.
void rewrite_date(std::span<Token> rest, std::initializer_list<std::size_t> fields) {
  std::vector<std::string> numbers;
  for (const std::size_t at : fields) {
    numbers.push_back(is_month_name(rest[at]) ? std::to_string(rest[at].value) : rest[at].text);
  }
  for (std::size_t at = 0; at < numbers.size(); ++at) {
    rest[at].text = numbers[at];
    rest[at].kind = Token::Kind::digits;
    rest[at].meaning = Meaning::none;
    if (at > 0) rest[at].gap = "/";
  }
}

void rewrite_named_month(std::span<Token> rest) {
  if (rest.size() >= 3 && rest[2].is_year()) {
    if (is_month_name(rest[0]) && day_of(rest[1]) > 0) return rewrite_date(rest, {2, 0, 1});
    // In "Title 05 (March 2023)" the 5 is no day.
    if (day_of(rest[0]) > 0 && is_month_name(rest[1]) && rest[1].gap.size() <= 1) return rewrite_date(rest, {2, 1, 0});
  }
  if (rest.size() < 2) return;
  if (is_month_name(rest[0]) && rest[1].is_year() && !rest[1].opens_bracket) return rewrite_date(rest, {1, 0});
  if (rest[0].is_year() && is_month_name(rest[1])) rewrite_date(rest, {0, 1});
}

}  // namespace

void Dates::observe(const Tokens& tokens) {
  for (std::span rest(tokens); !rest.empty(); rest = rest.subspan(1)) {
    if (!starts_with_numeric_date(rest)) continue;
    day_first_seen_ |= day_of(rest[0]) > months;
    month_first_seen_ |= day_of(rest[1]) > months;
  }
}

void Dates::apply(Tokens& tokens) const {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (at > 0 && tokens[at - 1].is_keyword()) continue;  // "Title.c10.5.2022" holds no date.
    const std::span rest = std::span(tokens).subspan(at);
    if (!starts_with_numeric_date(rest)) {
      rewrite_named_month(rest);
    } else if (month_first_seen_ && !day_first_seen_) {
      rewrite_date(rest, {2, 0, 1});
    } else {
      rewrite_date(rest, {2, 1, 0});
    }
  }
}

}  // namespace pagewarm::naming
