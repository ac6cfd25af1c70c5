#include "readahead/naming/bare_numbers.h"

#include <algorithm>

#include "readahead/naming/sort_key.h"

namespace pagewarm::naming {
namespace {

/// No title holds more numbers, and each one looked at costs a copy of the words before it.
constexpr std::size_t most_title_numbers = 4;

std::string start_before(const Tokens& tokens, const Mark& mark) {
  return untagged_key(std::span(tokens).first(mark.first));
}

/// As in "9Teacups" or "3rd".
bool starts_word(const Tokens& tokens, const Mark& mark) {
  if (mark.end == tokens.size()) return false;
  const Token& next = tokens[mark.end];
  return next.kind == Token::Kind::word && next.gap.empty() && next.text.size() > 1 && !next.is_keyword();
}

/// As in "0001 Chapter 1" or "1 - Chapter 1", but not "7 Seas Chapter 1" or "Team 7_Chapter 1".
bool is_written_as_index(const Tokens& tokens, const Mark& mark) {
  const Token& number = tokens[mark.number];
  const bool set_apart = (mark.first == 0 || number.gap != " ") && !tokens[mark.end].continues_phrase();
  return !number.is_year() && (number.text.starts_with('0') || set_apart);
}

}  // namespace

std::string untagged_key(std::span<const Token> tokens) {
  std::string key;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens[at].bracketed) append_token(key, rank_of(tokens, at), tokens[at]);
  }
  return key;
}

bool keyword_follows(const Tokens& tokens, std::span<const Mark> marks) {
  return std::ranges::any_of(marks.subspan(1), [&](const Mark& mark) {
    if (mark.is_bare() || mark.counts == Meaning::part || mark.could_be_revision) return false;
    return mark.counts == Meaning::chapter || !tokens[mark.number].bracketed;
  });
}

void BareNumbers::observe(const Tokens& tokens, std::span<const Mark> marks) {
  ++names_;
  for (std::size_t at = 0; at < std::min(marks.size(), most_title_numbers) && marks[at].is_bare(); ++at) {
    Column& column = columns_[start_before(tokens, marks[at])];
    column.numbers.insert(number_of(tokens[marks[at].number]).key);
    ++column.names;
    if (at + 1 < marks.size()) ++column.before_numbers;
    if (keyword_follows(tokens, marks.subspan(at))) ++column.before_keywords;
  }
}

bool BareNumbers::counts_chapters(const Tokens& tokens, std::span<const Mark> marks) const {
  const Mark& mark = marks.front();
  const Column& column = columns_.at(start_before(tokens, mark));
  const bool varies = column.numbers.size() > 1;
  if (!varies && column.names > 1 && column.before_numbers * 2 >= column.names) return false;
  if (marks.size() == 1) return true;
  if (starts_word(tokens, mark)) return false;

  // A downloader's index: most names have one, and hardly two the same.
  const bool index = varies && column.names * 3 >= names_ * 2 && column.numbers.size() * 4 > column.names * 3;
  if (index && is_written_as_index(tokens, mark)) return true;
  if (tokens[mark.number].bracketed) return false;
  return !keyword_follows(tokens, marks) || (varies && column.before_keywords * 2 < column.names);
}

std::size_t BareNumbers::first_after_title(const Tokens& tokens, std::span<const Mark> marks) const {
  std::size_t at = 0;
  while (at < std::min(marks.size(), most_title_numbers) && marks[at].is_bare()) {
    if (counts_chapters(tokens, marks.subspan(at))) break;
    ++at;
  }
  return at;
}

}  // namespace pagewarm::naming
