#include "readahead/naming/tokenizer.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

#include "readahead/naming/file_names.h"
#include "readahead/naming/token.h"
#include "readahead/naming/vocabulary.h"

namespace pagewarm::naming {
namespace {

/// Without the extension, the mark of an unfinished download, or a checksum such as "[9A03F1C2]".
std::string_view bare_stem_of(std::string_view name) {
  // No file system allows a longer name, but an archive's entry may take 64 KB, and be one of a great many.
  constexpr std::size_t max_bytes = 1024, checksum_bytes = 10;
  const std::string_view stem = finished_stem_of(name).substr(0, max_bytes);
  const std::string_view end = stem.substr(stem.size() - std::min(stem.size(), checksum_bytes));
  const bool is_hex = end.find_first_not_of("0123456789ABCDEFabcdef", 1) == checksum_bytes - 1;
  const bool is_date = end.starts_with("[20") && end.find_first_of("ABCDEFabcdef") == std::string_view::npos;
  const bool is_checksum = end.starts_with('[') && end.ends_with(']') && is_hex && !is_date;
  return is_checksum ? stem.substr(0, stem.size() - checksum_bytes) : stem;
}

/// The underscore and six hex digits that Mihon ends a chapter's name with, if `stem` ends so.
std::string_view hash_of(std::string_view stem) {
  constexpr std::size_t length = 7;
  if (stem.size() <= length) return {};
  const std::string_view end = stem.substr(stem.size() - length);
  return end.front() == '_' && end.find_first_not_of("0123456789abcdef", 1) == std::string_view::npos ? end : "";
}

/// Six digits may be a counter, and six letters a word.
bool is_surely_hash(std::string_view hash) {
  return hash.find_first_of("abcdef") != std::string_view::npos &&
         hash.find_first_of("0123456789") != std::string_view::npos;
}

/// Puts in brackets what "Title.S01E02.1080p.WEB-DL.DDP5.1-Group" says after its numbers.
void bracket_release_tags(Tokens& tokens) {
  bool numbered = false, in_tags = false;
  for (Token& token : tokens) {
    const bool is_tag = token.meaning == Meaning::release_tag;
    in_tags |= is_tag && numbered && !token.bracketed;
    numbered |= token.is_number() && !token.bracketed;
    token.bracketed |= is_tag || in_tags;
  }
}

Token initial(std::string text, Meaning meaning, std::string gap = {}) {
  return {.text = std::move(text), .gap = std::move(gap), .meaning = meaning, .position = Position::initial};
}

/// Makes "s1e09" of "1x09". "c079x1" is an extra, and "1920x1080" a size.
void read_cross_form(Tokens& tokens) {
  const auto has_digits = [&](std::size_t at, std::size_t min, std::size_t max) {
    return tokens[at].kind == Token::Kind::digits && tokens[at].text.size() >= min && tokens[at].text.size() <= max;
  };
  for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
    if (tokens[at + 1].text != "x" || !tokens[at + 1].gap.empty() || !tokens[at + 2].gap.empty()) continue;
    if (!has_digits(at, 1, 2) || !has_digits(at + 2, 2, 3) || (at > 0 && tokens[at - 1].is_keyword())) continue;
    tokens[at + 1] = initial("e", Meaning::chapter);
    Token season = initial("s", Meaning::season, std::exchange(tokens[at].gap, {}));
    tokens.insert(tokens.begin() + at, std::move(season));
    return;
  }
}

bool is_side(const Token& token) { return token.text.size() == 1 && token.text >= "a" && token.text <= "h"; }

/// Makes "v2" of a record's "B".
Tokens volume_of_side(const Token& side) {
  return {initial("v", Meaning::volume), {.text = std::to_string(side.text[0] - 'a' + 1), .kind = Token::Kind::digits}};
}

/// Makes "v2c1" of a record's "B1", and of a concert's "d2t1".
void read_side_and_track(Tokens& tokens) {
  for (std::size_t at = 0; at + 3 < tokens.size(); ++at) {
    if (tokens[at].text != "d" || !tokens[at + 1].is_number() || tokens[at + 2].text != "t") continue;
    tokens[at] = initial("v", Meaning::volume);
    tokens[at + 2] = initial("c", Meaning::chapter);
  }
  if (tokens.size() < 2 || !is_side(tokens[0]) || !tokens[1].is_number() || !tokens[1].gap.empty()) return;
  const Tokens volume = volume_of_side(std::exchange(tokens[0], initial("c", Meaning::chapter)));
  tokens.insert(tokens.begin(), volume.begin(), volume.end());
}

Tokens words_of(std::string_view stem) {
  Tokens tokens = split_tokens(folded(stem));
  if (tokens.size() == 2 && tokens[0].text == "side" && is_side(tokens[1])) return volume_of_side(tokens[1]);
  recognise_words(tokens);
  read_spelled_numbers(tokens);
  read_cross_form(tokens);
  bracket_release_tags(tokens);
  return tokens;
}

}  // namespace

Tokenizer::Tokenizer(std::span<const std::string_view> names) {
  for (const std::string_view name : names) {
    const std::string_view stem = bare_stem_of(name);
    hashed_ |= is_surely_hash(hash_of(stem));
    const Tokens tokens = words_of(stem);
    roman_.observe(tokens);
    dates_.observe(tokens);
    fractions_.observe(tokens);
  }
  fractions_.conclude();
}

Tokens Tokenizer::read(std::string_view name) const {
  std::string_view stem = bare_stem_of(name);
  if (hashed_) stem.remove_suffix(hash_of(stem).size());
  Tokens tokens = words_of(stem);
  if (medium_of(name) == Medium::audio) read_side_and_track(tokens);
  roman_.apply(tokens);
  dates_.apply(tokens);
  fractions_.apply(tokens);
  return tokens;
}

}  // namespace pagewarm::naming
