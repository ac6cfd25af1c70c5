#include "readahead/naming/tokenizer.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

#include "readahead/naming/file_names.h"
#include "readahead/naming/vocabulary.h"

namespace pagewarm::naming {
namespace {

/// Without the extension, the mark of an unfinished download, a checksum such as "[9A03F1C2]" or Mihon's "_3fa9c1". One
/// that has no letter may be a date or a counter, and one that has no digit a word.
std::string_view bare_stem_of(std::string_view name) {
  // No file system allows a longer name, but an archive's entry may take 64 KB, and be one of a great many.
  constexpr std::size_t max_bytes = 1024, npos = std::string_view::npos;
  const std::string_view stem = finished_stem_of(name).substr(0, max_bytes);
  const bool is_checksum = stem.ends_with(']');
  const std::size_t start = stem.rfind(is_checksum ? '[' : '_');
  if (start == npos || stem.size() - start != (is_checksum ? 10 : 7)) return stem;
  const std::string_view hex = stem.substr(start + 1, is_checksum ? 8 : 6);
  const bool is_mixed = hex.find_first_of("ABCDEFabcdef") != npos && hex.find_first_of("0123456789") != npos;
  const bool is_hash =
      hex.find_first_not_of("0123456789ABCDEFabcdef") == npos && (is_mixed || (is_checksum && !hex.starts_with("20")));
  return is_hash ? stem.substr(0, start) : stem;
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

/// Makes "s1e09" of "1x09", and "s1e09e10" of "1x09x10". "c079x1" is an extra, and "1920x1080" a size.
bool read_cross_form(Tokens& tokens, std::size_t min_episode_digits) {
  const auto has_digits = [&](std::size_t at, std::size_t min, std::size_t max) {
    return tokens[at].kind == Token::Kind::digits && tokens[at].text.size() >= min && tokens[at].text.size() <= max;
  };
  bool found = false;
  for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
    if (tokens[at + 1].text != "x" || !(found || tokens[at + 1].gap.empty()) || !tokens[at + 2].gap.empty()) continue;
    const bool after_keyword = at > 0 && tokens[at - 1].is_keyword();
    if ((!has_digits(at, 1, 2) && !tokens[at].is_year()) || (after_keyword && !found)) continue;
    if (!has_digits(at + 2, min_episode_digits, 3)) continue;
    tokens[at + 1] = initial("e", Meaning::chapter);
    found = true;
    if (after_keyword) continue;
    Token season = initial("s", Meaning::season, std::exchange(tokens[at].gap, {}));
    tokens.insert(tokens.begin() + at, std::move(season));
  }
  return found;
}

/// Makes "v2c1" of a record's "B1", and of a concert's "d2t1".
void read_side_and_track(Tokens& tokens) {
  for (std::size_t at = 0; at + 3 < tokens.size(); ++at) {
    if (tokens[at].text != "d" || !tokens[at + 1].is_number() || tokens[at + 2].text != "t") continue;
    tokens[at] = initial("v", Meaning::volume);
    tokens[at + 2] = initial("c", Meaning::chapter);
  }
  if (tokens.size() < 2 || !tokens[1].is_number() || !tokens[1].gap.empty()) return;
  if (tokens[0].text.size() > 1 || tokens[0].text < "a" || tokens[0].text > "h") return;
  const int side = std::exchange(tokens[0], initial("c", Meaning::chapter)).text[0] - 'a' + 1;
  tokens.insert(tokens.begin(),
                {initial("v", Meaning::volume), {.text = std::to_string(side), .kind = Token::Kind::digits}});
}

Tokens words_of(std::string_view name) {
  Tokens tokens = split_tokens(folded(bare_stem_of(name)));
  recognise_words(tokens);
  if (tokens.size() == 2 && tokens[0].text == "side") tokens[0].meaning = Meaning::volume;
  read_spelled_numbers(tokens);
  bracket_release_tags(tokens);
  return tokens;
}

}  // namespace

Tokenizer::Tokenizer(std::span<const std::string_view> names) {
  for (const std::string_view name : names) {
    Tokens tokens = words_of(name);
    has_cross_form_ |= read_cross_form(tokens, 2);
    numerals_.observe(tokens);
    dates_.observe(tokens);
    fractions_.observe(tokens);
  }
  fractions_.conclude();
}

Tokens Tokenizer::read(std::string_view name) const {
  Tokens tokens = words_of(name);
  // "4x4" is a title, unless another name is numbered that way.
  if (!read_cross_form(tokens, 2) && has_cross_form_) read_cross_form(tokens, 1);
  if (medium_of(name) == Medium::audio) read_side_and_track(tokens);
  numerals_.apply(tokens, medium_of(name) == Medium::video);
  dates_.apply(tokens);
  fractions_.apply(tokens);
  return tokens;
}

}  // namespace pagewarm::naming
