#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pagewarm::naming {

/// One spelling for names that read alike: lower case, composed, without accents, with full-width forms and every
/// script's digits as ASCII. Bytes that are not UTF-8 stay as they are.
[[nodiscard]] std::string folded(std::string_view name);

/// What a word says about a name's place.
enum class Meaning : std::uint8_t {
  none,
  // Keywords, which say what the number beside them counts.
  season,
  part,
  volume,
  chapter,
  // Words that stand between a number and its keyword, or in place of a keyword.
  number_sign,  ///< "No.", "第", "Year".
  ordinal,      ///< The end of "2nd".
  // Words for numbers.
  numeral,
  nth,   ///< "Second".
  half,  ///< "前編", "下".
  month,
  // Words about the file, and not about its place.
  release_tag,  ///< "1080p", "x264".
  promo,        ///< "Sample", "Trailer".
  one_shot,
  // Places that have a name and need no number, in reading order.
  cover,
  prologue,
  finale,
  epilogue,
  extra,
  omnibus,
  credits,
};

/// Where a keyword stands.
enum class Position : std::uint8_t {
  word,     ///< Before its number, or in some languages after it: "Chapter 5", "5. Bölüm".
  initial,  ///< Against its number: "c005".
  counter,  ///< After its number: "5話".
};

/// A word or a number in a folded name.
struct Token {
  /// A sign is a letter of a script that runs its words together, such as Han, kana, Hangul or Thai.
  enum class Kind : std::uint8_t { word, sign, digits, roman, spelled };

  std::string text;      ///< For a number, the digits before any point, with their padding.
  std::string fraction;  ///< The digits after the point.
  std::string gap;       ///< The spaces and punctuation before it.
  Kind kind = Kind::word;
  Meaning meaning = Meaning::none;
  Position position = Position::word;
  std::uint8_t value = 0;  ///< Of a word for a number.
  bool bracketed = false;
  bool opens_bracket = false;
  bool is_date = false;          ///< A year, whose fraction is the month and day.
  bool fraction_counts = false;  ///< So .10 follows .9.

  [[nodiscard]] bool is_number() const { return kind >= Kind::digits; }
  [[nodiscard]] bool is_keyword() const { return meaning >= Meaning::season && meaning <= Meaning::chapter; }
  [[nodiscard]] bool is_place() const { return meaning >= Meaning::cover; }
  [[nodiscard]] bool is_year() const {
    return kind == Kind::digits && text.size() == 4 && text >= "1900" && text <= "2099" && !gap.ends_with('#');
  }
  /// With its day, whether its fields are apart or run together.
  [[nodiscard]] bool is_full_date() const {
    return is_date ? !fraction.ends_with("00") : kind == Kind::digits && text.size() == 8 && text.starts_with("20");
  }
  [[nodiscard]] bool is_padded() const { return text.starts_with('0'); }
  [[nodiscard]] bool follows_dash() const { return gap.size() > 1 && gap.find('-') != std::string::npos; }
  /// Whether it goes on from the token before, as the words of one phrase do.
  [[nodiscard]] bool continues_phrase() const { return !is_number() && (gap.empty() || gap == " "); }
  /// The whole number, without its padding.
  [[nodiscard]] std::string_view whole() const {
    return std::string_view(text).substr(std::min(text.find_first_not_of('0'), text.size()));
  }
};

using Tokens = std::vector<Token>;

/// Cuts folded text into runs of letters, runs of digits and single signs.
[[nodiscard]] Tokens split_tokens(std::string_view text);

}  // namespace pagewarm::naming
