#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace pagewarm::naming {

/// One spelling for names that read alike: lower case, composed, without accents, with full-width forms and every
/// script's digits as ASCII. Bytes that are not UTF-8 stay as they are.
[[nodiscard]] std::string folded(std::string_view name);

struct Character {
  enum class Kind {
    digit,
    letter,
    sign,  ///< A letter of a script that runs its words together, such as Han, kana, Hangul or Thai.
    gap,   ///< A space, punctuation or a symbol.
    opening_bracket,
    closing_bracket,
  };

  Kind kind = Kind::gap;
  std::size_t bytes = 1;
};

/// The first character of folded, non-empty `text`.
[[nodiscard]] Character first_character(std::string_view text);

}  // namespace pagewarm::naming
