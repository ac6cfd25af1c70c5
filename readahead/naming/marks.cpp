#include "readahead/naming/marks.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <string_view>

#include "base/text.h"

namespace pagewarm::naming {
namespace {

/// About the token after a number, as in "9Teacups" or "3rd".
bool starts_word(const Tokens& tokens, std::size_t at) {
  if (at == tokens.size()) return false;
  return tokens[at].kind == Token::Kind::word && tokens[at].gap.empty() && tokens[at].text.size() > 1 &&
         !tokens[at].is_keyword();
}

/// Finds the mark around one number. Looking past either end of the name gives a token that means nothing.
class MarkReader {
 public:
  explicit MarkReader(const Tokens& tokens) : tokens_(tokens) {}

  /// Tokens before `free` belong to earlier marks.
  [[nodiscard]] std::optional<Mark> around(std::size_t number, std::size_t free) const {
    Mark mark{.first = number, .end = number + 1, .number = number, .last = number};
    if (number > free && at(number - 1).meaning == Meaning::number_sign) --mark.first;
    take_range(mark);
    if (take_counter(mark) || (mark.first > free && take_keyword_before(mark)) || take_keyword_after(mark)) {
      return is_tag(mark, free) ? std::nullopt : std::optional(mark);
    }
    const Token& next = at(mark.end);
    const bool fills_bracket =
        at(mark.first).opens_bracket && (!next.bracketed || next.opens_bracket || next.text == "of");
    const bool is_year = at(number).is_year() && !at(number).is_date;
    if (at(number).bracketed && (!fills_bracket || is_year)) return std::nullopt;
    return mark;
  }

 private:
  [[nodiscard]] const Token& at(std::size_t index) const { return index < tokens_.size() ? tokens_[index] : nothing_; }

  /// A group's "(c1ty9)" or "[x2c4]", and the "(C97)" of a convention that a name starts with.
  [[nodiscard]] bool is_tag(const Mark& mark, std::size_t free) const {
    const Token &keyword = at(mark.first), &number = at(mark.number), &next = at(mark.end);
    if (mark.position != Position::initial || !keyword.bracketed) return false;
    if (next.gap.empty() && next.text.size() > 1 && !next.is_keyword()) return true;
    if (keyword.gap.empty() && mark.first > free) return true;
    return mark.first == 0 && keyword.gap == "(" && keyword.text == "c" && number.whole().size() > 1 &&
           !number.is_padded();
  }

  /// "1-3", "c1-c3", "1 to 3", and "E01E02E03" or "S01E01 S01E02".
  void take_range(Mark& mark) const {
    const Token& keyword = at(mark.first - 1);
    const std::string_view gap = at(mark.end).gap;
    std::size_t last = mark.end;
    if (keyword.text == "e" && at(last).text == "s" && at(last + 1).text == at(mark.first - 2).text) last += 2;
    const bool says_to = at(last).text == "to" && gap.size() == 1;
    const bool keyword_again = at(last).is_keyword() && at(last).text == keyword.text;
    const bool joined = gap == "-" || gap == "~" || gap == "–" || gap == "〜" || gap == "+" || trimmed(gap) == "&";
    const bool repeats = keyword_again && keyword.meaning == Meaning::chapter && (gap.empty() || keyword.text == "e");
    if (!joined && !says_to && !repeats) return;
    if (keyword_again || says_to) ++last;
    if (!at(last).is_number() || at(last).is_year() || at(mark.number).is_date || starts_word(tokens_, last + 1))
      return;
    if (mark.last != mark.number && number_of(at(last)).value != number_of(at(mark.last)).value + 1) return;
    mark.last = last;
    mark.end = last + 1;
    take_range(mark);
  }

  static bool take(Mark& mark, const Token& keyword) {
    mark.counts = keyword.meaning;
    mark.position = keyword.position;
    return true;
  }

  bool take_counter(Mark& mark) const {
    const Token& counter = at(mark.end);
    if (counter.position != Position::counter || !counter.continues_phrase()) return false;
    // The 回 of "100回目のプロポーズ" starts a word.
    const Token& next = at(mark.end + 1);
    const bool starts_word = next.kind == Token::Kind::sign && next.gap.empty() && next.meaning == Meaning::none;
    if (starts_word && mark.first == mark.number) return false;
    ++mark.end;
    return take(mark, counter);
  }

  bool take_keyword_before(Mark& mark) const {
    const Token &keyword = at(mark.first - 1), &number = at(mark.first);
    if (!keyword.is_keyword() || (number.opens_bracket && number.is_year())) return false;
    if (keyword.position == Position::initial && !number.gap.empty() && !number.gap.starts_with('.')) return false;
    if (keyword.position == Position::counter && (keyword.meaning != Meaning::volume || !number.gap.empty()))
      return false;
    --mark.first;
    const bool against_number = keyword.gap.empty() && at(mark.first - 1).is_number();
    mark.could_be_revision = keyword.text == "v" && (number.text.size() == 1 || against_number);
    return take(mark, keyword);
  }

  /// In "1 том 5 глава" each keyword follows its number; in "0001 Chapter 5" one number is left over.
  bool take_keyword_after(Mark& mark) const {
    const std::size_t keyword = mark.end + (at(mark.end).meaning == Meaning::ordinal ? 1 : 0);
    const bool has_point = at(keyword).gap == ". " && at(keyword).meaning == Meaning::chapter;  // "9. Bölüm".
    const bool ordinal = keyword > mark.end || at(mark.number).meaning == Meaning::nth || has_point;
    std::size_t position = keyword;
    const auto is_count = [](const Token& next) { return next.is_number() && !next.is_date && !next.opens_bracket; };
    while (!ordinal && is_trailing_keyword(position) && is_count(at(position + 1))) position += 2;
    if (!is_trailing_keyword(position)) return false;
    if (!ordinal && at(position + 1).continues_phrase()) return false;
    mark.end = keyword + 1;
    return take(mark, at(keyword));
  }

  [[nodiscard]] bool is_trailing_keyword(std::size_t position) const {
    const Token& token = at(position);
    return token.is_keyword() && token.position == Position::word && (token.gap.size() <= 1 || token.gap == ". ");
  }

  const Tokens& tokens_;
  const Token nothing_{.gap = "/"};
};

/// No name holds more numbers that matter, and each one looked at costs a copy of the words before it.
constexpr std::size_t max_columns = 6;

/// A mark's column goes by the words before it, back to the last keyword: each track may name its own artist first.
std::string column_key(std::span<const Token> tokens, std::span<const Mark> marks, std::size_t at) {
  std::size_t after = at;
  while (after > 0 && marks[after - 1].is_bare()) --after;
  if (after == 0 || tokens[marks[at].number].bracketed) return natural_key(tokens.first(marks[at].first), false);
  const Mark& level = marks[after - 1];
  return natural_key(tokens.subspan(level.first, marks[at].first - level.first));
}

bool has_keyword_last(const Mark& mark) {
  return !mark.is_bare() && mark.position == Position::word && mark.first == mark.number;
}

/// A number that may count although no title leads up to it: a date, or the first in its brackets.
struct Aside {
  std::size_t first = 0, number = 0;  ///< Between them are the words that it counts, as in "(Tide Clock #2)".
  std::string key;
};

std::vector<Aside> asides_in(std::span<const Token> tokens) {
  std::vector<Aside> asides;
  for (std::size_t at = 0, first = tokens.size(); at < tokens.size() && asides.size() < max_columns; ++at) {
    const Token& token = tokens[at];
    if (token.opens_bracket || !token.bracketed) first = token.opens_bracket ? at : tokens.size();
    if (!token.is_number()) continue;
    if (token.is_full_date()) {
      asides.push_back({at, at, "date"});
    } else if (first == at && !token.gap.ends_with('#')) {
      asides.push_back({at, at, "(" + natural_key(tokens.first(at), false)});
    } else if (first <= at && tokens[first].meaning == Meaning::none && !token.is_year() &&
               token.gap.find_first_of(" #") != std::string::npos) {
      asides.push_back({first, at, "[" + natural_key(tokens.subspan(first, at - first))});
    }
    first = tokens.size();
  }
  return asides;
}

/// As in "7 Herons".
bool starts_title(const Tokens& tokens, const Mark& mark) {
  constexpr std::size_t max_digits = 4;
  const Token& number = tokens[mark.number];
  if (mark.first > 0 || mark.end == tokens.size() || number.is_date || number.text.size() > max_digits) return false;
  return number.gap != "#" && tokens[mark.end].kind == Token::Kind::word && tokens[mark.end].gap == " ";
}

}  // namespace

std::vector<Mark> find_marks(const Tokens& tokens) {
  const MarkReader reader(tokens);
  std::vector<Mark> marks;
  for (std::size_t at = 0, free = 0; at < tokens.size(); ++at) {
    if (at < free || !tokens[at].is_number()) continue;
    const std::optional<Mark> mark = reader.around(at, free);
    if (!mark) continue;
    marks.push_back(*mark);
    free = mark->end;
  }
  return marks;
}

bool is_written_as_index(const Tokens& tokens, const Mark& mark) {
  if (mark.end == tokens.size()) return false;
  const Token& number = tokens[mark.number];
  const bool set_apart = (mark.first == 0 || number.gap != " ") && !tokens[mark.end].continues_phrase();
  return !number.is_year() && (number.is_padded() || set_apart);
}

bool is_part_letter(const Tokens& tokens, std::size_t at) {
  if (at == tokens.size() || tokens[at].kind != Token::Kind::word) return false;
  if (rank_of(tokens, at) == Rank::suffix) return true;
  const Token& word = tokens[at];
  // Elsewhere dots stand for spaces.
  const bool spaced = std::ranges::any_of(tokens, [](const Token& token) { return token.gap.starts_with(' '); });
  if (word.gap == "." && spaced) return true;
  return word.text.size() == 1 &&
         (at + 1 == tokens.size() || !tokens[at + 1].continues_phrase() || tokens[at + 1].is_keyword());
}

bool keyword_follows(const Tokens& tokens, std::span<const Mark> marks) {
  return std::ranges::any_of(marks.subspan(1), [&](const Mark& mark) {
    if (mark.is_bare() || mark.counts == Meaning::part || mark.could_be_revision) return false;
    return mark.counts == Meaning::chapter || !tokens[mark.number].bracketed;
  });
}

void Columns::Column::add(const Token& number, std::string suffix) {
  const auto added = numbers.emplace(number_of(number), std::move(suffix)).first;
  const auto is_next_to = [&](auto other) { return std::abs(other->first.value - added->first.value) <= 1; };
  counts |= number.is_padded() || number.gap.ends_with('#') ||
            (added != numbers.begin() && is_next_to(std::prev(added))) ||
            (std::next(added) != numbers.end() && is_next_to(std::next(added)));
  ++names;
}

void Columns::observe(const Tokens& tokens) {
  ++names_;
  const std::vector<Mark> marks = find_marks(tokens);
  for (std::size_t at = 0; at < std::min(marks.size(), max_columns); ++at) {
    const Mark& mark = marks[at];
    if (has_keyword_last(mark)) ++columns_[column_key(tokens, marks, at)].with_keyword;
    if (!mark.is_bare()) continue;
    Column& column = columns_[column_key(tokens, marks, at)];
    const bool lettered = is_part_letter(tokens, mark.end) && !tokens[mark.end].is_keyword();
    column.add(tokens[mark.number], lettered ? tokens[mark.end].text : tokens[mark.last].text);
    if (at + 1 < marks.size()) ++column.before_numbers;
    if (keyword_follows(tokens, std::span(marks).subspan(at))) ++column.before_keywords;
  }
  for (const Aside& aside : asides_in(tokens)) columns_[aside.key].add(tokens[aside.number]);
}

const Columns::Column& Columns::column_at(const std::string& key) const {
  static const Column empty;
  const auto found = columns_.find(key);
  return found == columns_.end() ? empty : found->second;
}

/// Where most names have a plain number, so has this one, whatever follows it: "06 Book", "[12 END]".
std::vector<Mark> Columns::marks_in_company(const Tokens& tokens) const {
  std::vector<Mark> marks = find_marks(tokens);
  const auto fills_bracket = [&](const Mark& mark) { return mark.is_bare() && tokens[mark.number].bracketed; };
  for (const Aside& aside : asides_in(tokens)) {
    const Column& column = column_at(aside.key);
    if (!aside.key.starts_with('(') || !column.counts || column.numbers.size() < 2) continue;
    if (tokens[aside.number].is_year() || std::ranges::any_of(marks, fills_bracket)) continue;
    if (!marks.empty() && marks.back().end > aside.number) continue;
    marks.push_back({.first = aside.number, .end = aside.number + 1, .number = aside.number, .last = aside.number});
  }
  for (std::size_t at = 0; at < std::min(marks.size(), max_columns); ++at) {
    Mark& mark = marks[at];
    const std::string key = column_key(tokens, marks, at);
    const Column& column = column_at(key);
    if (has_keyword_last(mark) && column.names >= column.with_keyword)
      mark = {.first = mark.first, .end = mark.last + 1, .number = mark.number, .last = mark.last};
    mark.varies = column.numbers.size() > 1 || (fills_bracket(mark) && column_at('(' + key).numbers.size() > 1);
  }
  return marks;
}

bool Columns::counts_chapters(const Tokens& tokens, std::span<const Mark> marks, std::size_t at) const {
  const Mark& mark = marks[at];
  const std::string key = column_key(tokens, marks, at);
  const Column& column = column_at(key);
  marks = marks.subspan(at);
  if (!mark.varies && column.names > 1 && column.before_numbers * 2 >= column.names) return false;
  if (!column.counts && starts_title(tokens, mark)) return false;
  // Beside "Gull Post 2", the only number in brackets is calibre's id: "Gull Post (57)".
  const bool is_id = tokens[mark.number].bracketed && mark.varies && column_at('(' + key).names == 1;
  if (marks.size() == 1) return !is_id || tokens[mark.number].is_padded();
  if (starts_word(tokens, mark.end) && (mark.first == 0 || !column.counts)) return false;

  // A downloader's index: most names have one, and hardly two the same.
  const bool index = mark.varies && column.names * 3 >= names_ * 2 && column.numbers.size() * 4 >= column.names * 3;
  if (index && is_written_as_index(tokens, mark)) return true;
  if (tokens[mark.number].bracketed) return false;
  // "Title 27 Vol. 3" beside "Title 28 Vol. 3".
  const bool says_chapter = std::ranges::count(marks, Meaning::chapter, &Mark::counts) > 0;
  if (index && column.counts && (!says_chapter || column.before_keywords < column.names)) return true;
  return !keyword_follows(tokens, marks) || (mark.varies && column.before_keywords * 2 < column.names);
}

/// `first` is the mark that would otherwise be the chapter's.
bool Columns::move_own_title(Tokens& tokens, std::span<const Mark> marks, std::size_t first) const {
  for (const Aside& aside : asides_in(tokens)) {
    const Column& column = column_at(aside.key);
    const bool counts = aside.key == "date" ? column.numbers.size() > 1 : aside.key[0] == '[' && column.counts;
    if (!counts) continue;
    if (first < marks.size() && marks[first].number <= aside.number) {
      const Mark& mark = marks[first];
      // Where few names start with a number, it starts their own title: "5 Glazes (2023-11-17)".
      const bool is_rare = mark.first == 0 && column_at("").names * 2 < column.names;
      if (mark.is_bare() ? mark.varies && !is_rare : mark.number < aside.number) return false;
    }
    for (std::size_t at = aside.first; at <= aside.number; ++at)
      tokens[at].bracketed = tokens[at].opens_bracket = false;
    tokens.front().gap = " - ";
    std::ranges::rotate(tokens, tokens.begin() + aside.first);
    return true;
  }
  return false;
}

std::vector<Mark> Columns::marks_after_title(Tokens& tokens, bool is_recording) const {
  std::vector<Mark> marks = marks_in_company(tokens);
  std::size_t first = 0;
  while (first < std::min(marks.size(), max_columns) && marks[first].is_bare() &&
         !counts_chapters(tokens, marks, first))
    ++first;
  if (move_own_title(tokens, marks, first)) return find_marks(tokens);

  // After a track's or an episode's number, a large one that does not count up is a bit rate or a size.
  constexpr double least_rate = 16;
  for (std::size_t at = std::min(marks.size(), max_columns); is_recording && at-- > first + 1;) {
    const Token& number = tokens[marks[at].number];
    if (!marks[at].is_bare() || marks[at - 1].counts == Meaning::season || number_of(number).value < least_rate)
      continue;
    if (column_at(column_key(tokens, marks, at)).counts) continue;
    tokens[marks[at].number].bracketed = tokens[marks[at].last].bracketed = true;
    marks.erase(marks.begin() + at);
  }
  marks.erase(marks.begin(), marks.begin() + first);
  return marks;
}

}  // namespace pagewarm::naming
