#include "readahead/naming/marks.h"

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
    if (take_counter(mark) || (mark.first > free && take_keyword_before(mark)) || take_keyword_after(mark)) return mark;
    const Token& next = at(mark.end);
    const bool fills_bracket = at(mark.first).opens_bracket && (!next.bracketed || next.opens_bracket);
    if (at(number).bracketed && (!fills_bracket || at(number).is_year())) return std::nullopt;
    return mark;
  }

 private:
  [[nodiscard]] const Token& at(std::size_t position) const {
    return position < tokens_.size() ? tokens_[position] : nothing_;
  }

  void take_range(Mark& mark) const {
    const std::string_view gap = at(mark.end).gap;
    if (gap != "-" && gap != "~" && gap != "–" && gap != "〜" && gap != "+" && gap != "&") return;
    const bool keyword_again = at(mark.end).is_keyword() && at(mark.end).text == at(mark.first - 1).text;
    const std::size_t last = mark.end + (keyword_again ? 1 : 0);
    if (!at(last).is_number() || at(last).is_year()) return;
    mark.last = last;
    mark.end = last + 1;
  }

  static bool take(Mark& mark, const Token& keyword) {
    mark.counts = keyword.meaning;
    mark.stance = keyword.stance;
    return true;
  }

  bool take_counter(Mark& mark) const {
    const Token& counter = at(mark.end);
    if (counter.stance != Stance::counter || !counter.continues_phrase()) return false;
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
    if (keyword.stance == Stance::initial && !number.gap.empty() && !number.gap.starts_with('.')) return false;
    if (keyword.stance == Stance::counter && (keyword.meaning != Meaning::volume || !number.gap.empty())) return false;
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
    return token.is_keyword() && token.stance == Stance::word && (token.gap.size() <= 1 || token.gap == ". ");
  }

  const Tokens& tokens_;
  const Token nothing_{.gap = "/"};
};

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

}  // namespace pagewarm::naming
