#include "readahead/naming/layout.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/text.h"
#include "readahead/naming/file_names.h"
#include "readahead/naming/label.h"
#include "readahead/naming/marks.h"
#include "readahead/naming/tokenizer.h"
#include "readahead/naming/vocabulary.h"

namespace pagewarm::naming {
namespace {

using Segments = std::span<const std::string_view>;

Tokens tokens_of(std::string_view name) { return Tokenizer({&name, 1}).read(name); }

bool says(std::string_view name, Meaning word) {
  return std::ranges::count(tokens_of(name), word, &Token::meaning) > 0;
}

/// A name read with no other beside it.
struct LoneName {
  explicit LoneName(std::string_view name)
      : tokens(tokens_of(name)), marks(find_marks(tokens)), label(std::move(read_labels({&name, 1}).front())) {}

  [[nodiscard]] bool has_keyword() const {
    return std::ranges::any_of(
        marks, [&](const Mark& mark) { return !mark.is_bare() || tokens[mark.first].gap.ends_with('#'); });
  }
  /// "03 - Low Water".
  [[nodiscard]] bool is_indexed() const {
    return !marks.empty() && marks[0].first == 0 && is_written_as_index(tokens, marks[0]);
  }

  Tokens tokens;
  std::vector<Mark> marks;
  Label label;
};

bool is_volume(const Label& label) {
  // "Vol. 1 (Ch. 1-9)" is a volume and "Vol. 1 Ch. 9" a chapter.
  if (label.volume.number) return !label.chapter || label.last;
  // "Some Title Part 4" is more often a series of its own.
  return label.season.number && !label.chapter && label.title.empty();
}

/// As in calibre's "Gull Post 2 (12)/Gull Post 2 - Some Author.cbz", or "Gull Post Issue 2/book.cbz".
bool is_named_after(const LoneName& folder, const LoneName& file) {
  if (!file.label.is_numbered()) return folder.label.says_chapter;
  const std::string start = natural_key(folder.tokens, false), whole = natural_key(file.tokens, false);
  if (folder.label.title.empty() || !whole.starts_with(start) || file.label.says_chapter != folder.label.says_chapter)
    return false;
  return whole[start.size()] != static_cast<char>(Rank::number);
}

/// Where the word is in "Title.S01E01.sample" or "Title-trailer", but not in "Trailer Park" or "The Trailer".
std::optional<std::size_t> promo_word(const Tokens& tokens) {
  const auto in_phrase = [&](std::size_t at) {
    if (at == 0 || at == tokens.size() || tokens[at - 1].is_number() || tokens[at].is_number()) return false;
    return !tokens[at - 1].bracketed && !tokens[at].bracketed && (tokens[at].gap == " " || tokens[at].gap == ".");
  };
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].meaning == Meaning::promo && !in_phrase(at) && !in_phrase(at + 1)) return at;
  }
  return std::nullopt;
}

/// What a path says about the file at its end, all its names together.
struct PathSigns {
  explicit PathSigns(Segments path) {
    for (const std::string_view segment : path) add(LoneName(segment));
  }

  void add(const LoneName& name) {
    const Label& label = name.label;
    bool has_number = false;
    for (const Mark& mark : name.marks) {
      const Token& number = name.tokens[mark.number];
      if (number.is_year() && !number.is_date && mark.is_bare()) continue;
      has_number = true;
      // "Rust Comet Chapter 2 (1988)" is a film.
      is_episode |= mark.counts == Meaning::chapter && (label.year == 0 || mark.position == Position::initial);
      is_episode |= mark.counts == Meaning::season || number.is_full_date() || number.is_padded();
      is_episode |= mark.is_bare() && (number.follows_dash() || number.gap.ends_with('#'));
    }
    is_episode |= name.is_indexed();
    has_place |= has_number || label.section != Section::body;
    has_keyword |= name.has_keyword();
    is_special |= label.section == Section::extras && (label.is_numbered() || !has_number);  // Not "12 Bonus Bay".
    is_special |= label.season.number && label.season.number.value == 0;
    for (const Token& token : name.tokens) year = token.is_year() && !token.is_date ? token.text : year;
    const std::optional<std::size_t> word = promo_word(name.tokens);
    if (!word) return;
    says_promo = true;
    // After an episode's number the word may be its title. If it is not, the episode has a better copy.
    const bool in_tags = name.tokens[*word].bracketed && !name.tokens[*word].opens_bracket;
    is_promo |= !has_number || *word < name.marks.front().first || in_tags;
  }

  bool has_place = false, is_episode = false, has_keyword = false, is_special = false;
  bool says_promo = false, is_promo = false;
  std::string year;  ///< The last that it names.
};

/// Two names, each read with only the other beside it.
struct Pair {
  Pair(std::string_view a, std::string_view b) : Pair(read_labels(std::array{a, b})) {}
  explicit Pair(std::vector<Label> labels) : from(std::move(labels[0])), to(std::move(labels[1])) {}

  [[nodiscard]] bool same_series() const { return is_spelt_alike(from.series, to.series); }
  [[nodiscard]] bool have_seasons() const { return from.season.number && to.season.number && to.chapter; }
  [[nodiscard]] bool are_consecutive() const { return goes_straight_on(from, to); }
  [[nodiscard]] bool go_on() const {
    if (from.dated) return to.dated && to.chapter > from.chapter;
    return are_consecutive() || (from.season.number && to.season.number > from.season.number);
  }

  Label from, to;
};

bool is_title_of(std::string_view folder, const Label& label) {
  return is_spelt_alike(label.series, LoneName(folder).label.title);
}

/// Every show has the same numbers, so outside its own folder only the title tells two apart. It comes first in a
/// release's name, where a plainer name may start with the episode's.
bool is_another_show(std::string_view parent, std::string_view from, std::string_view to) {
  const Pair names(from, to);
  const auto& [first, second] = std::minmax(names.from.series, names.to.series);
  if (!names.have_seasons() || names.same_series() || second.ends_with(first) || first.ends_with(second) ||
      second.starts_with(first))
    return false;
  if (is_volume_name(parent) || is_title_of(parent, names.from) || is_title_of(parent, names.to)) return false;
  return !names.are_consecutive() || says(to, Meaning::release_tag);
}

/// Video and audio go on to the next file, unless that is a whole work: a film goes on in its second part, and not in
/// its sequel or in another film.
bool plays_on(std::string_view parent, Segments from, Segments to) {
  constexpr double most_sequels = 9;
  const PathSigns current(from), next(to);
  const Pair files(from.back(), to.back());
  const bool has_place = next.has_place || files.to.is_numbered(), in_one_folder = from.size() + to.size() == 2;
  if (next.is_special && !current.is_special) return false;
  if (files.to.medium == Medium::audio) return has_place || !equal_ignoring_case(extension_of(to.back()), "m4b");
  if ((next.is_promo && !current.is_promo) || is_another_show(parent, from.front(), to.front())) return false;
  if (current.has_place && !has_place) return false;

  const bool years_apart = files.from.year != 0 && files.to.year != 0 && std::abs(files.from.year - files.to.year) > 1;
  const bool in_season = PathSigns({&parent, 1}).has_place && in_one_folder && next.year.empty();
  if ((current.is_episode && next.is_episode) || (in_season && has_place)) return files.same_series() || !years_apart;
  const double number = files.to.chapter.value, step = number - files.from.chapter.value;
  const bool counts_on = step <= 1 && (files.to.says_chapter || files.to.series.empty() || number > most_sequels);
  const bool counts_episodes = step < 0 ? !in_one_folder && !files.to.dated : number > 0 && counts_on;
  if (counts_episodes && files.same_series() && !years_apart) return true;
  const bool has_own_folder = !in_one_folder && is_title_of(to.front(), files.to);
  const bool is_sequel = number > 0 && !next.has_keyword && (files.to.year != 0 || has_own_folder);
  if (current.year != next.year || is_sequel) return false;
  if (files.same_series() || !in_one_folder) return has_place || next.year.empty();
  return (current.is_episode || next.is_episode || in_season) && next.year.empty();
}

/// Folders that differ in a number are a sequence, whatever word they have for "season". The exceptions are for titles
/// that only happen to hold a number.
Succession across_numbered_folders(std::string_view parent, Segments from, Segments to, bool one_is_division) {
  const Pair folders(from.front(), to.front()), chapters(from.back(), to.back());
  const auto verdict = [](bool follows) { return follows ? Succession::follows : Succession::ends; };
  if (!one_is_division && !(folders.same_series() && folders.to.is_numbered())) return Succession::ends;
  const LoneName entered(to.front());
  const bool is_print = chapters.to.medium == Medium::print;
  const bool counts_on = is_print && !chapters.to.series.empty() && chapters.to.chapter > chapters.from.chapter;
  if (entered.has_keyword() || (chapters.same_series() && (counts_on || chapters.go_on()))) return Succession::follows;
  if (from.size() == 1 || chapters.have_seasons()) return verdict(chapters.have_seasons() && chapters.go_on());
  if (folders.to.series.empty()) {
    const bool is_indexed = entered.is_indexed() || LoneName(from.front()).is_indexed() || folders.to.dated;
    return verdict(folders.go_on() && (is_indexed || folders.from.subtitle == folders.to.subtitle));
  }
  // At the top of a library, "Series 1" and "Series 2" are two series.
  if (parent.empty()) return verdict(chapters.to.medium == Medium::audio && folders.go_on());
  const bool follows =
      !is_print || (chapters.same_series() && folders.go_on()) || is_named_after(entered, LoneName(to.back()));
  return follows ? Succession::follows : Succession::passed_over;
}

}  // namespace

FolderRole role_of(std::string_view parent, std::string_view folder) {
  const LoneName name(folder);
  const auto& [tokens, marks, label] = name;
  if (tokens.empty() || is_volume(label)) return tokens.empty() ? FolderRole::series : FolderRole::division;
  const Token& last = tokens.back();
  const bool belongs = label.series.empty() || is_title_of(parent, label);
  if (!label.is_numbered()) {
    const bool is_month = tokens.size() == 1 && month_like(last.text) > 0 && LoneName(parent).label.dated;
    // "Specials" and "Bonus Chapters", but not "Special Delivery".
    const bool names_a_place = label.section != Section::body && (last.is_place() || last.is_keyword());
    if (is_month || (belongs && names_a_place)) return FolderRole::division;
    // "2 Kausi" and "Series Two" show their numbers only beside their neighbours.
    const bool may_count = !marks.empty() || (tokens.size() > 1 && could_be_numeral(tokens, tokens.size() - 1));
    return may_count && !parent.empty() ? FolderRole::numbered : FolderRole::series;
  }
  if (label.dated) {
    const bool counted = tokens.size() == 2 && last.kind == Token::Kind::sign;  // "1986年".
    if (belongs && (label.subtitle.empty() || last.is_year() || counted)) return FolderRole::division;
    return std::ranges::any_of(tokens, &Token::is_full_date) ? FolderRole::numbered : FolderRole::series;
  }
  const bool is_range = tokens.size() <= 3 && last.is_number() && number_of(last) > label.chapter;
  const bool says_what = !label.series.empty() || name.has_keyword() || is_range || label.section != Section::body;
  return belongs && says_what ? FolderRole::division : FolderRole::numbered;
}

bool is_volume_name(std::string_view name) { return is_volume(read_labels({&name, 1}).front()); }

bool is_numbered_name(std::string_view name) { return read_labels({&name, 1}).front().is_numbered(); }

Standing standing_of(std::string_view name) {
  const PathSigns read({&name, 1});
  if (is_unfinished_name(name)) return Standing::unfinished;
  if (read.says_promo || read.is_special) return read.says_promo ? Standing::promo : Standing::special;
  return read.has_place ? Standing::numbered : Standing::unnumbered;
}

bool is_chapter_or_volume_name(std::string_view name) {
  const LoneName read(name);
  const auto is_disc = [](const Token& token) { return token.text == "cd" || token.text.starts_with("dis"); };
  return (read.label.says_chapter || read.label.volume.number) && !read.label.season.number &&
         read.label.medium == Medium::print && std::ranges::none_of(read.tokens, is_disc);
}

bool divides_series(std::string_view parent, std::string_view folder, std::string_view child) {
  if (parent.empty()) return is_volume_name(folder);
  const FolderRole role = role_of(parent, folder);
  if (role != FolderRole::numbered) return role != FolderRole::series;
  return is_chapter_file_name(child) && is_named_after(LoneName(folder), LoneName(child));
}

Succession succession(std::string_view parent, std::string_view from_path, std::string_view to_path) {
  const std::vector<std::string_view> from = split(from_path, '/'), to = split(to_path, '/');
  const bool is_one_shot =
      (says(to.back(), Meaning::one_shot) || says(parent, Meaning::one_shot)) && !is_numbered_name(to.back());
  if (is_one_shot || std::ranges::any_of(to, is_unfinished_name)) return Succession::passed_over;
  if (medium_of(from.back()) != Medium::print && !plays_on(parent, from, to)) return Succession::passed_over;

  const auto has = [&](Segments path, FolderRole role) { return path.size() > 1 && role_of(parent, path[0]) == role; };
  const auto crosses = [&](FolderRole role) { return has(from, role) || has(to, role); };
  if (crosses(FolderRole::numbered)) return across_numbered_folders(parent, from, to, crosses(FolderRole::division));
  // A year's folder may hold all that came out in that year.
  const bool enters_year = to.size() > 1 && LoneName(to.front()).label.dated;
  return !enters_year || Pair(from.back(), to.back()).same_series() ? Succession::follows : Succession::passed_over;
}

bool is_named_part(std::string_view parent, std::string_view folder, std::string_view chapter) {
  const Label label = LoneName(chapter).label;
  if (!label.is_numbered()) return false;
  if (!label.series.empty() && is_title_of(parent, label)) return true;
  if ((!label.series.empty() && !label.season.number) || role_of(parent, folder) == FolderRole::numbered) return false;
  return says(folder, Meaning::part) || says(folder, Meaning::season);
}

bool is_very_next(std::string_view from, std::string_view to) {
  const Pair names(from, to);
  const bool is_next_season = names.to.season.number.value == std::max(names.from.season.number.value, 1.0) + 1;
  const bool same_title = names.have_seasons() || is_spelt_alike(names.from.title, names.to.title);
  return same_title && (is_next_season || names.are_consecutive()) && standing_of(to) == Standing::numbered;
}

std::size_t difference(std::string_view a, std::string_view b) {
  std::map<std::string, int> surplus;
  for (const auto& [name, sign] : {std::pair(a, 1), std::pair(b, -1)}) {
    surplus[lower_ascii(name.substr(stem_of(name).size()))] += sign;
    for (const Token& token : tokens_of(name)) surplus[token.text] += sign;
  }
  return std::ranges::count_if(surplus, [](const auto& word) { return word.second != 0; });
}

}  // namespace pagewarm::naming
