#include "readahead/naming/layout.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <span>
#include <string>
#include <vector>

#include "base/text.h"
#include "readahead/naming/file_names.h"
#include "readahead/naming/label.h"
#include "readahead/naming/marks.h"
#include "readahead/naming/tokenizer.h"

namespace pagewarm::naming {
namespace {

using Segments = std::span<const std::string_view>;

Tokens tokens_of(std::string_view name) { return Tokenizer({&name, 1}).read(name); }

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
  /// Outside brackets, without years, and before a subtitle or an author, as in "Gull Post 2 - Studio 4".
  [[nodiscard]] std::vector<Number> numbers() const {
    std::vector<Number> found;
    for (const Token& token : tokens) {
      if (!found.empty() && token.follows_dash() && !token.is_number() && !token.is_keyword()) break;
      if (token.is_number() && !token.bracketed && !token.is_year()) found.push_back(number_of(token));
    }
    return found;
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
  const std::vector<Number> numbers = file.numbers();
  if (numbers.empty()) return folder.label.says_chapter;
  if (folder.label.title.empty() || folder.label.title != file.label.title) return false;
  return numbers == folder.numbers();
}

/// Whether the path is one book: a chapter, or a file in a folder that stands for it.
bool is_one_book(Segments path) {
  if (path.size() != 2 || !is_chapter_file_name(path[1])) return path.size() == 1;
  const LoneName folder(path[0]), file(path[1]);
  return (!file.label.is_numbered() && file.label.section == Section::body) || is_named_after(folder, file);
}

/// "Title.S01E01.sample" or "Title-interview", but not "Trailer Park S01E01" or "S01E04 - The Trailer".
bool is_promo(const Tokens& tokens) {
  constexpr std::array<std::string_view, 7> suffixes{"clip",  "deleted", "extra", "interview",
                                                     "other", "scene",   "short"};
  if (!tokens.empty() && tokens.back().gap == "-" && std::ranges::count(suffixes, tokens.back().text) > 0) return true;
  const auto in_phrase = [&](std::size_t at) {
    if (at == 0 || at == tokens.size() || tokens[at - 1].is_number() || tokens[at].is_number()) return false;
    return !tokens[at - 1].bracketed && !tokens[at].bracketed && (tokens[at].gap == " " || tokens[at].gap == ".");
  };
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].meaning == Meaning::promo && !in_phrase(at) && !in_phrase(at + 1)) return true;
  }
  return false;
}

/// What the path of a video or audio file says, all its names together.
struct Recording {
  explicit Recording(Segments path) {
    for (const std::string_view segment : path) add(LoneName(segment));
  }

  void add(const LoneName& name) {
    const Label& label = name.label;
    for (const Mark& mark : name.marks) {
      const Token& number = name.tokens[mark.number];
      if (number.is_year() && !number.is_date && mark.is_bare()) continue;
      has_place = true;
      const bool is_dated = number.is_date || number.text.size() == std::string_view("YYYYMMDD").size();
      // "Rust Comet Chapter 2 (1988)" is a film.
      is_episode |= (mark.counts == Meaning::chapter && (label.year == 0 || number.is_padded())) ||
                    mark.counts == Meaning::season || is_dated ||
                    (mark.is_bare() && (number.is_padded() || number.follows_dash()));
    }
    is_episode |= name.is_indexed();
    has_place |= label.section != Section::body;
    has_keyword |= name.has_keyword();
    is_special |= label.section == Section::extras || (label.season.number && label.season.number.value == 0);
    promo |= is_promo(name.tokens);
    is_sequel = label.chapter && label.year != 0 && !name.has_keyword();
    year = std::max({year, label.year, label.edition});
  }

  bool has_place = false, is_episode = false, has_keyword = false, is_special = false, promo = false;
  bool is_sequel = false;  ///< Unless it is an episode: "Rust Comet 2 (1988)".
  int year = 0;
};

bool same_series(std::string_view a, std::string_view b) {
  const std::vector<Label> labels = read_labels(std::array{a, b});
  return labels[0].series == labels[1].series;
}

bool plays_on(Segments from, Segments to, Medium medium) {
  const Recording current(from), next(to);
  if (!current.has_place || !next.has_place || (next.is_special && !current.is_special)) return false;
  if (medium == Medium::audio) return true;
  if (next.promo && !current.promo) return false;
  if (current.is_episode && next.is_episode) return true;
  // A film goes on in its second part, and not in its sequel.
  if (current.year != next.year || (next.is_sequel && !current.is_episode)) return false;
  return from.size() + to.size() == 2 ? same_series(from.back(), to.back()) : next.has_keyword;
}

/// Every show has the same numbers, so outside a season's folder only the title tells two apart.
bool is_another_show(std::string_view parent, std::string_view from, std::string_view to) {
  const std::vector<Label> labels = read_labels(std::array{from, to});
  if (!labels[0].season.number || !labels[1].season.number || is_volume_name(parent)) return false;
  const auto& [first, second] = std::minmax(labels[0].series, labels[1].series);
  return !second.ends_with(first) && !first.ends_with(second) && !second.starts_with(first);
}

/// It says so, or its folder does.
bool is_one_shot(std::string_view folder, std::string_view name) {
  const auto says_so = [](std::string_view each) {
    return std::ranges::count(tokens_of(each), Meaning::one_shot, &Token::meaning) > 0;
  };
  return (says_so(name) || says_so(folder)) && !is_numbered_name(name);
}

bool numbers_go_on(const Label& label, const Label& next) {
  if (label.dated) return next.dated && next.chapter > label.chapter;
  return goes_straight_on(label, next) || (label.season.number && next.season.number > label.season.number);
}

/// "Series 1" and "Series 2" look just as "Gull Post 1" and "Gull Post 2" do. What is in them tells the difference.
Succession across_numbered_folders(Segments from, Segments to, bool one_is_division) {
  const std::vector<Label> folders = read_labels(std::array{from.front(), to.front()});
  const bool consecutive = goes_straight_on(folders[0], folders[1]);
  if (folders[0].series != folders[1].series && !one_is_division) return Succession::ends;
  if (is_one_book(from) && is_one_book(to)) {
    return consecutive || !folders[0].series.empty() ? Succession::follows : Succession::ends;
  }
  const LoneName entered(to.front());
  if (entered.has_keyword()) return Succession::follows;
  const std::vector<Label> chapters = read_labels(std::array{from.back(), to.back()});
  const bool same_title = chapters[0].series == chapters[1].series;
  const bool titled_print = !chapters[0].series.empty() && chapters[0].medium == Medium::print;
  if (same_title && titled_print && chapters[0].chapter && chapters[1].chapter > chapters[0].chapter) {
    return Succession::follows;
  }
  if (from.size() == 1 || !consecutive) return Succession::ends;
  if (entered.is_indexed() || medium_of(to.back()) == Medium::audio) return Succession::follows;
  if (!same_title) return Succession::passed_over;
  return numbers_go_on(chapters[0], chapters[1]) ? Succession::follows : Succession::ends;
}

std::vector<std::string> sorted_words(std::string_view name) {
  std::vector<std::string> words{lower_ascii(name.substr(stem_of(name).size()))};
  for (const Token& token : tokens_of(name)) words.push_back(token.is_number() ? "" : token.text);
  std::ranges::sort(words);
  return words;
}

}  // namespace

FolderRole role_of(std::string_view parent, std::string_view folder) {
  const LoneName name(folder);
  const Label& label = name.label;
  if (is_volume(label)) return FolderRole::division;
  const bool untitled = label.series.empty();
  const bool belongs = untitled || label.series == LoneName(parent).label.title;
  if (!label.is_numbered()) {
    if (name.tokens.size() == 1 && name.tokens[0].meaning == Meaning::month && LoneName(parent).label.dated) {
      return FolderRole::year;
    }
    // "Specials" and "Bonus Chapters", but not "Special Delivery".
    const bool names_a_place =
        label.section != Section::body && (name.tokens.back().is_place() || name.tokens.back().is_keyword());
    return belongs && names_a_place ? FolderRole::division : FolderRole::series;
  }
  if (label.dated) {
    const bool counted = name.tokens.size() == 2 && name.tokens.back().kind == Token::Kind::sign;  // "1986年".
    const bool only_date = label.subtitle.empty() || name.tokens.back().is_year() || counted;
    return belongs && only_date ? FolderRole::year : FolderRole::series;
  }
  const std::vector<Number> numbers = name.numbers();
  const bool is_range =
      name.tokens.size() <= 3 && name.tokens.back().is_number() && numbers.size() == 2 && numbers[0] < numbers[1];
  const bool says_what = !untitled || name.has_keyword() || is_range || label.section != Section::body;
  return belongs && says_what ? FolderRole::division : FolderRole::numbered;
}

bool is_volume_name(std::string_view name) { return is_volume(read_labels({&name, 1}).front()); }

bool is_numbered_name(std::string_view name) { return read_labels({&name, 1}).front().is_numbered(); }

Standing standing_of(std::string_view name) {
  const Recording read({&name, 1});
  if (is_unfinished_name(name)) return Standing::unfinished;
  if (read.promo || read.is_special) return read.promo ? Standing::promo : Standing::special;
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
  const Medium medium = medium_of(from.back());
  if (medium_of(to.back()) != medium || std::ranges::any_of(to, is_unfinished_name) || is_one_shot(parent, to.back()) ||
      (medium != Medium::print && !plays_on(from, to, medium)) ||
      (medium == Medium::video && is_another_show(parent, from.front(), to.front()))) {
    return Succession::passed_over;
  }

  const auto crossed = [&](Segments path, FolderRole role) {
    return path.size() > 1 && role_of(parent, path.front()) == role;
  };
  const auto crosses = [&](FolderRole role) { return crossed(from, role) || crossed(to, role); };
  if (crosses(FolderRole::numbered)) return across_numbered_folders(from, to, crosses(FolderRole::division));
  if (!crossed(to, FolderRole::year)) return Succession::follows;
  return same_series(from.back(), to.back()) ? Succession::follows : Succession::passed_over;
}

bool is_named_part(std::string_view parent, std::string_view folder, std::string_view chapter) {
  const Label label = LoneName(chapter).label;
  if (!label.is_numbered()) return false;
  if (!label.series.empty()) return label.series == LoneName(parent).label.title;
  const Tokens words = tokens_of(folder);
  return !words.empty() && words.back().meaning == Meaning::part;
}

bool is_very_next(std::string_view from, std::string_view to) {
  const std::vector<Label> labels = read_labels(std::array{from, to});
  return labels[0].title == labels[1].title && labels[0].medium == labels[1].medium && !is_unfinished_name(to) &&
         goes_straight_on(labels[0], labels[1]);
}

std::size_t difference(std::string_view a, std::string_view b) {
  std::vector<std::string> unshared;
  std::ranges::set_symmetric_difference(sorted_words(a), sorted_words(b), std::back_inserter(unshared));
  return unshared.size();
}

}  // namespace pagewarm::naming
