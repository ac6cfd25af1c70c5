#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "readahead/naming/sort_key.h"
#include "readahead/naming/token.h"

namespace pagewarm::naming {

/// A number in a name, with the keyword that says what it counts: "Vol. 2", "第3話", "c001-010" or a bare "019".
struct Mark {
  Meaning counts = Meaning::none;
  Position position = Position::word;
  std::size_t first = 0, end = 0;  ///< Its tokens.
  std::size_t number = 0;
  std::size_t last = 0;            ///< The number after a dash; `number` if there is none.
  bool could_be_revision = false;  ///< The "v2" of "c08v2" or "[v2]".

  [[nodiscard]] bool is_bare() const { return counts == Meaning::none; }
};

/// From left to right. It leaves out years and other numbers inside tags, as in "(2021)" and "(of 12)".
[[nodiscard]] std::vector<Mark> find_marks(const Tokens& tokens);

/// Tells which number without a keyword is the chapter's. In "Night Perch 9 - 01" only the other names can show that
/// the 9 belongs to the title: they all have it.
class BareNumbers {
 public:
  void observe(const Tokens& tokens, std::span<const Mark> marks);

  /// Where in `marks` the title ends: at the chapter's bare number, at the first keyword, or else at `marks.size()`.
  [[nodiscard]] std::size_t first_after_title(const Tokens& tokens, std::span<const Mark> marks) const;

 private:
  /// The numbers that follow one same start of a name.
  struct Column {
    std::set<std::pair<Number, std::string>> numbers;  ///< Each with its letter.
    std::set<double> outside_brackets;
    bool counts = false;  ///< One is padded, or two are neighbours.
    std::size_t names = 0;
    std::size_t before_numbers = 0, before_keywords = 0;  ///< Of those names.
  };

  /// About the first of `marks`.
  [[nodiscard]] bool counts_chapters(const Tokens& tokens, std::span<const Mark> marks) const;

  std::map<std::string, Column> columns_;
  std::size_t names_ = 0;
};

/// As in "0001 Chapter 1" or "1 - Chapter 1", but not "7 Seas Chapter 1" or "Team 7_Chapter 1".
[[nodiscard]] bool is_written_as_index(const Tokens& tokens, const Mark& mark);

/// About the token after a number: the b of "12b", "12.b" or "12 (b)", the x of "12x1", the TIE of "#20.TIE".
[[nodiscard]] bool is_part_letter(const Tokens& tokens, std::size_t at);

/// The key of the words outside brackets.
[[nodiscard]] std::string untagged_key(std::span<const Token> tokens);

/// Whether a keyword after the first of `marks` could be where the name's numbering starts.
[[nodiscard]] bool keyword_follows(const Tokens& tokens, std::span<const Mark> marks);

}  // namespace pagewarm::naming
