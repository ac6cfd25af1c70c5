#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>

#include "readahead/naming/token.h"

namespace pagewarm::naming {

/// Makes numbers of "第十二話", "Chapter Twenty-One" and "後編", and leaves such words alone inside a title.
void read_spelled_numbers(Tokens& tokens);

/// Tells Roman numerals from letters and words by the company that they keep: "Part C" is 100 beside "Part XCIX", and
/// not beside "Part B".
class RomanNumerals {
 public:
  void observe(const Tokens& tokens);
  void apply(Tokens& tokens) const;

 private:
  [[nodiscard]] bool is_numeral(const Tokens& tokens, std::size_t at) const;

  std::set<std::string> long_after_keywords_;
  std::map<std::string, std::set<std::string>> after_word_;
};

}  // namespace pagewarm::naming
