#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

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

/// Makes one number of a date. "02-01-2023" is in January unless another name shows that months come first, and "March"
/// is a title unless another name is only a month too.
class Dates {
 public:
  void observe(const Tokens& tokens);
  void apply(Tokens& tokens) const;

 private:
  bool day_first_seen_ = false, month_first_seen_ = false;
  std::set<unsigned> lone_months_;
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
  struct Parts {
    std::set<std::string> seen;
    bool counted = false;
  };

  std::map<std::string, Parts, std::less<>> by_whole_;
};

}  // namespace pagewarm::naming
