#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "readahead/naming/token.h"

namespace pagewarm::naming {

/// Makes numbers of "第十二話", "Chapter Twenty-One" and "後編", and leaves such words alone inside a title.
void read_spelled_numbers(Tokens& tokens);

/// Tells numerals from letters and words by the company that they keep: "Part C" is 100 beside "Part XCIX" and 3 beside
/// "Part B", and "Series Two" has a number only beside "Series One".
class Numerals {
 public:
  void observe(const Tokens& tokens);
  /// A video's last letter counts too, where the folder has both "cda" and "cdb".
  void apply(Tokens& tokens, bool is_video) const;

 private:
  [[nodiscard]] bool is_numeral(const Tokens& tokens, std::size_t at) const;
  [[nodiscard]] bool ends_in_counting_letter(const Tokens& tokens, std::size_t at, bool is_video) const;

  std::map<std::string, std::set<std::string>> by_place_;
  std::set<std::string> last_words_;
};

/// Whether the right company would make a number of the word.
[[nodiscard]] bool could_be_numeral(const Tokens& tokens, std::size_t at);

/// Makes one number of a date. "02-01-2023" is in January unless another name shows that months come first, and "Mars"
/// or "Spring" is a title unless most names have such a word.
class Dates {
 public:
  void observe(const Tokens& tokens);
  void apply(Tokens& tokens) const;

 private:
  [[nodiscard]] bool is_month_here(const Token& word) const;
  [[nodiscard]] bool has_form(std::span<const Token> tokens, std::string_view form) const;

  bool month_first_seen_ = false;
  std::map<std::string, std::size_t> names_by_month_;
  std::size_t months_ = 0, names_ = 0, other_names_ = 0;  ///< The others have several words and no year.
};

/// Joins "10.5" and "10,5" into one number, and tells true fractions, where .25 is less than .5, from counted parts,
/// where .10 follows .9.
class Fractions {
 public:
  void observe(const Tokens& tokens);
  /// Call once, after the last `observe`.
  void conclude();
  void apply(Tokens& tokens) const;

 private:
  std::map<std::string, std::set<std::string>, std::less<>> parts_by_whole_;
  bool counted_ = false;
};

}  // namespace pagewarm::naming
