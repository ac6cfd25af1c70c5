#include "readahead/naming/marks.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <string_view>

namespace pagewarm::naming {
namespace {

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

  void take_range(Mark& mark) const {
    const std::string_view gap = at(mark.end).gap;
    const bool says_to = at(mark.end).text == "to" && gap.size() == 1;
    if (gap != "-" && gap != "~" && gap != "–" && gap != "〜" && gap != "+" && gap != "&" && !says_to) return;
    const bool keyword_again = at(mark.end).is_keyword() && at(mark.end).text == at(mark.first - 1).text;
    const std::size_t last = mark.end + (keyword_again || says_to ? 1 : 0);
    if (!at(last).is_number() || at(last).is_year() || at(mark.number).is_date) return;
    mark.last = last;
    mark.end = last + 1;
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
    const bool ordinal = keyword > mark.end || at(mark.number).meaning == Meaning::nth;
    std::size_t position = keyword;
    while (!ordinal && is_trailing_keyword(position) && at(position + 1).is_number()) position += 2;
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

/// No title holds more numbers, and each one looked at costs a copy of the words before it.
constexpr std::size_t max_title_numbers = 4;

std::string start_before(const Tokens& tokens, const Mark& mark) {
  return untagged_key(std::span(tokens).first(mark.first));
}

/// As in "7 Herons".
bool starts_title(const Tokens& tokens, const Mark& mark) {
  constexpr std::size_t max_digits = 4;
  const Token& number = tokens[mark.number];
  if (mark.first > 0 || mark.end == tokens.size() || number.is_date || number.text.size() > max_digits) return false;
  return number.gap != "#" && tokens[mark.end].kind == Token::Kind::word && tokens[mark.end].gap == " ";
}

/// As calibre's in "Gull Post (57)" beside "Gull Post 2 (12)": in brackets where the others are not, and far from them.
bool is_id(const Token& number, const std::set<double>& others) {
  if (!number.bracketed || number.is_date || number.is_padded() || others.empty()) return false;
  const double value = number_of(number).value;
  return others.lower_bound(value - 1) == others.upper_bound(value + 1);
}

/// As in "9Teacups" or "3rd".
bool starts_word(const Tokens& tokens, const Mark& mark) {
  if (mark.end == tokens.size()) return false;
  const Token& next = tokens[mark.end];
  return next.kind == Token::Kind::word && next.gap.empty() && next.text.size() > 1 && !next.is_keyword();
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
  for (std::size_t at = 0; at < std::min(marks.size(), max_title_numbers) && marks[at].is_bare(); ++at) {
    Column& column = columns_[start_before(tokens, marks[at])];
    const Token& number = tokens[marks[at].number];
    const bool lettered = is_part_letter(tokens, marks[at].end) && !tokens[marks[at].end].is_keyword();
    const auto added = column.numbers.emplace(number_of(number), lettered ? tokens[marks[at].end].text : "").first;
    const auto is_next_to = [&](auto other) { return std::abs(other->first.value - added->first.value) <= 1; };
    column.counts |= number.is_padded() || (added != column.numbers.begin() && is_next_to(std::prev(added))) ||
                     (std::next(added) != column.numbers.end() && is_next_to(std::next(added)));
    if (!number.bracketed) column.outside_brackets.insert(added->first.value);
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
  if (!column.counts && starts_title(tokens, mark)) return false;
  if (marks.size() == 1) return !is_id(tokens[mark.number], column.outside_brackets);
  if (starts_word(tokens, mark) && (mark.first == 0 || !column.counts)) return false;

  // A downloader's index: most names have one, and hardly two the same.
  const bool index = varies && column.names * 3 >= names_ * 2 && column.numbers.size() * 4 >= column.names * 3;
  if (index && is_written_as_index(tokens, mark)) return true;
  if (tokens[mark.number].bracketed) return false;
  // "Title 27 Vol. 3" beside "Title 28 Vol. 3".
  if (index && column.counts && std::ranges::count(marks, Meaning::chapter, &Mark::counts) == 0) return true;
  return !keyword_follows(tokens, marks) || (varies && column.before_keywords * 2 < column.names);
}

std::size_t BareNumbers::first_after_title(const Tokens& tokens, std::span<const Mark> marks) const {
  std::size_t at = 0;
  while (at < std::min(marks.size(), max_title_numbers) && marks[at].is_bare()) {
    if (counts_chapters(tokens, marks.subspan(at))) break;
    ++at;
  }
  return at;
}

}  // namespace pagewarm::naming
