#include "readahead/naming/label.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "readahead/naming/marks.h"
#include "readahead/naming/tokenizer.h"

namespace pagewarm::naming {
namespace {

Section section_of(const Token& place) {
  if (place.meaning == Meaning::cover) return Section::cover;
  if (place.meaning == Meaning::prologue) return Section::prologue;
  if (place.meaning == Meaning::finale) return Section::finale;
  return place.meaning == Meaning::epilogue ? Section::epilogue : Section::extras;
}

/// The last word that names a place decides, since earlier ones may be the series' title.
Section section_named_in(std::span<const Token> tokens) {
  const auto found = std::find_if(tokens.rbegin(), tokens.rend(), [](const Token& token) { return token.is_place(); });
  return found == tokens.rend() ? Section::body : section_of(*found);
}

/// "Side Story 2" is an extra and "The Special Bee 2" is not. In "Prologue - Room 7" the number is only the subtitle's.
Section section_of_title(std::span<const Token> title, bool before_bare_number) {
  for (std::size_t at = title.size(); at-- > 0;) {
    const bool ends_phrase = at + 1 == title.size() || (before_bare_number && !title[at + 1].continues_phrase());
    if (ends_phrase && title[at].is_place()) return section_of(title[at]);
  }
  return Section::body;
}

/// Where the chapter's own name starts in "Group_Chapter 9", as Mihon and Suwayomi write it; else `marks.size()`. In
/// "Some_Title_c09" underscores only stand for spaces.
std::size_t first_after_group(const Tokens& tokens, std::span<const Mark> marks) {
  for (std::size_t at = 0; at < marks.size(); ++at) {
    const Mark& mark = marks[at];
    if (mark.is_bare() || mark.position == Position::initial || !tokens[mark.first].gap.ends_with('_')) continue;
    const bool spaced = tokens[mark.number].gap.find_first_of(" .") != std::string::npos;
    const bool in_volume = at > 0 && marks[at - 1].end == mark.first && !marks[at - 1].is_bare() &&
                           marks[at - 1].counts != Meaning::chapter;
    if ((spaced || mark.position == Position::counter) && !in_volume) return at;
  }
  return marks.size();
}

/// The same for "Group_Day 9", where no keyword helps: a name with spaces has no other use for an underscore.
std::size_t group_length(const Tokens& tokens, const Mark& first) {
  const auto is_spaced = [](const Token& token) { return token.gap.find(' ') != std::string::npos; };
  for (std::size_t at = 1; at <= first.first; ++at) {
    if (tokens[at].gap == "_") return std::ranges::any_of(std::span(tokens).subspan(at), is_spaced) ? at : 0;
  }
  return 0;
}

/// Where the series' name ends in a title: before the word that names its place, or else before an unnumbered
/// chapter's own name.
std::size_t series_length(std::span<const Token> title, Section section, bool numbered) {
  for (std::size_t at = title.size(); at-- > 0;) {
    const Token& token = title[at];
    const bool starts_place = token.is_place() && (at == 0 || !title[at - 1].is_place());  // "Annuals & Specials".
    if (section != Section::body ? starts_place : !numbered && !token.bracketed && token.follows_dash()) return at;
  }
  return title.size();
}

int year_of(const Token& token) { return static_cast<int>(number_of(token).value); }

/// The first `group` tokens are a group's name.
void read_title(Label& label, std::span<const Token> tokens, std::size_t group, bool numbered) {
  const std::size_t series_end = series_length(tokens, label.section, numbered);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    if (at < group || (token.bracketed && !token.is_year())) {
      append_token(label.source, rank_of(tokens, at), token);
    } else if (token.is_year() && (tokens.size() > 1 || token.is_date)) {
      label.edition = year_of(token);
    } else {
      const std::string key = token.is_number() ? natural_key({&token, 1}) : token.text;
      label.title += key;
      if (at < series_end) label.series += key;
    }
  }
}

/// Whether a bare number after a volume is a chapter, as in "v01 005", and not as in "Vol. 1 - 900 Steps".
bool is_chapter_in_volume(const Tokens& tokens, const Mark& mark, std::size_t volume_end) {
  const Token& number = tokens[mark.number];
  if (number.is_year() || number.meaning == Meaning::half) return false;
  if (mark.varies || (number.is_padded() && mark.first == volume_end)) return true;
  return mark.first == volume_end && !number.bracketed && (mark.end == tokens.size() || tokens[mark.end].gap != " ");
}

Number& slot_for(Label& label, const Mark& mark) {
  if (mark.is_bare() || mark.counts == Meaning::chapter) return label.chapter;
  if (label.volume.number) return label.subvolume;
  return mark.counts == Meaning::volume || label.season.number ? label.volume.number : label.season.number;
}

/// Reads from the outside in, as far as the chapter's number. Returns how many marks that took.
std::size_t read_numbers(Label& label, const Tokens& tokens, std::span<const Mark> marks) {
  std::size_t taken = 0;
  for (std::size_t at = 0; at < marks.size() && !label.chapter; ++at) {
    const Mark& mark = marks[at];
    if (at > 0 && mark.is_bare() && !is_chapter_in_volume(tokens, mark, marks[taken - 1].end)) continue;
    if (at > 0 && mark.could_be_revision && label.volume.number) continue;
    slot_for(label, mark) = number_of(tokens[mark.number]);
    label.last = mark.last == mark.number ? Number{} : number_of(tokens[mark.last]);
    label.word_follows_last = mark.last == mark.number + 1 && mark.end < tokens.size() && tokens[mark.end].gap == " ";
    label.says_chapter = mark.counts == Meaning::chapter;
    label.dated = mark.is_bare() && (tokens[mark.number].is_year() || tokens[mark.number].is_full_date());
    taken = at + 1;
  }
  return taken;
}

void read_trailing_level(Level& level, const Tokens& tokens, const Mark& mark) {
  if (level.number) return;
  const bool after_words = !tokens[mark.first - 1].is_number() && tokens[mark.first].continues_phrase() &&
                           !tokens[mark.first - 1].is_keyword();
  const bool in_subtitle = after_words || (mark.end < tokens.size() && tokens[mark.end].continues_phrase());
  level.number = number_of(tokens[mark.number]);
  level.confidence = mark.could_be_revision || in_subtitle ? Level::Confidence::doubtful : Level::Confidence::trailing;
}

void read_trailing_marks(Label& label, const Tokens& tokens, std::span<const Mark> marks) {
  for (const Mark& mark : marks) {
    const Token& number = tokens[mark.number];
    if (mark.counts == Meaning::part || number.meaning == Meaning::half) {
      if (!label.part) label.part = number_of(number);
    } else if (mark.counts == Meaning::volume || mark.counts == Meaning::season) {
      read_trailing_level(mark.counts == Meaning::volume ? label.volume : label.season, tokens, mark);
    } else if (mark.is_bare() && number.bracketed && !number.is_date) {
      label.copy = number_of(number);
    }
  }
}

void read_subtitle(Label& label, const Tokens& tokens, std::size_t first, std::span<const Mark> marks) {
  for (std::size_t at = first; at < tokens.size(); ++at) {
    if (tokens[at].is_year()) label.year = year_of(tokens[at]);
    label.year_is_tag |= tokens[at].is_year() && tokens[at].bracketed;
    const auto starts_here = [&](const Mark& mark) { return mark.first == at && mark.counts == Meaning::volume; };
    if (const auto volume = std::ranges::find_if(marks, starts_here); volume != marks.end()) {
      at = volume->end - 1;
    } else if (at == first && (rank_of(tokens, at) == Rank::suffix || is_part_letter(tokens, at))) {
      label.letter = tokens[at].text;
    } else if (!tokens[at].bracketed) {
      append_token(label.subtitle, rank_of(tokens, at), tokens[at]);
      if (tokens[at].is_number() && !tokens[at].is_year())
        append_token(label.subtitle_numbers, Rank::number, tokens[at]);
    }
  }
  label.within = section_named_in(std::span(tokens).subspan(first));
}

Label read_label(std::string_view name, Tokens tokens, const Columns& columns) {
  const auto says = [&](Meaning meaning) { return std::ranges::count(tokens, meaning, &Token::meaning) > 0; };
  const bool is_release = says(Meaning::release_tag) && !is_chapter_file_name(name);
  Label label{.omnibus = says(Meaning::omnibus),
              .medium = is_release ? Medium::video : medium_of(name),
              .whole = natural_key(tokens)};
  const std::vector<Mark> after_title = columns.marks_after_title(tokens, label.medium != Medium::print);
  if (after_title.empty()) {
    label.section = section_named_in(tokens);
    read_title(label, tokens, 0, false);
    return label;
  }

  const bool bare = after_title.front().is_bare();
  const std::size_t after_group = bare ? after_title.size() : first_after_group(tokens, after_title);
  const bool has_group = after_group < after_title.size();
  const std::span marks = std::span(after_title).subspan(has_group ? after_group : 0);
  const std::span title = std::span(tokens).first(marks.front().first);
  label.section = section_of_title(title, bare);
  const bool only_group = has_group && label.section == Section::body;
  read_title(label, title, only_group ? title.size() : group_length(tokens, marks.front()), true);

  const std::size_t taken = read_numbers(label, tokens, marks);
  // After a downloader's index, the rest is only a subtitle.
  if (!bare || !keyword_follows(tokens, marks)) read_trailing_marks(label, tokens, marks.subspan(taken));
  read_subtitle(label, tokens, marks[taken - 1].end, marks.subspan(taken));
  return label;
}

}  // namespace

std::vector<Label> read_labels(std::span<const std::string_view> names) {
  const Tokenizer tokenizer(names);
  Columns columns;
  for (const std::string_view name : names) columns.observe(tokenizer.read(name));
  std::vector<Label> labels;
  labels.reserve(names.size());
  for (const std::string_view name : names) labels.push_back(read_label(name, tokenizer.read(name), columns));
  return labels;
}

bool is_spelt_alike(std::string_view a, std::string_view b) {
  constexpr std::size_t max_left_out = 3;
  if (a.size() > b.size()) std::swap(a, b);
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  return b.size() - a.size() <= std::min(max_left_out, a.size() * 3 / 4) && b.ends_with(a.substr(same));
}

bool goes_straight_on(const Label& label, const Label& next) {
  if (!label.is_numbered() || label.dated || bool(label.chapter) != bool(next.chapter)) return false;
  if (label.chapter && label.season.number && next.season.number && label.season.number != next.season.number)
    return false;
  const Number& end = std::max(label.innermost(), label.last);
  return next.innermost() > end && std::floor(next.innermost().value) <= std::floor(end.value) + 1;
}

}  // namespace pagewarm::naming
