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
  bool varies = false;             ///< Another name has another number in its place.

  [[nodiscard]] bool is_bare() const { return counts == Meaning::none; }
};

/// From left to right. It leaves out years and other numbers inside tags, as in "(2021)" and "(of 12)".
[[nodiscard]] std::vector<Mark> find_marks(const Tokens& tokens);

/// Tells what a number without a keyword is by the numbers that the other names have in the same place, its column. In
/// "Night Perch 9 - 01" the 9 belongs to the title since they all have it, and the 01 counts since they differ there.
class Columns {
 public:
  void observe(const Tokens& tokens);

  /// One name's marks from where its title ends: at the chapter's bare number, or at the first keyword. A chapter's own
  /// title that stands before its series or date, as in "Ebb (Tide Clock #2)", is moved to the end of `tokens`.
  [[nodiscard]] std::vector<Mark> marks_after_title(Tokens& tokens, bool is_recording) const;

 private:
  struct Column {
    std::set<std::pair<Number, std::string>> numbers;  ///< Each with its letter, or its number after a dash.
    bool counts = false;                               ///< One is padded, or two are neighbours.
    std::size_t names = 0;
    std::size_t before_numbers = 0, before_keywords = 0;  ///< Of those names.
    std::size_t with_keyword = 0;                         ///< Other names, as in "6 Book".

    void add(const Token& number, std::string suffix = {});
  };

  [[nodiscard]] const Column& column_at(const std::string& key) const;
  [[nodiscard]] std::vector<Mark> marks_in_company(const Tokens& tokens) const;
  [[nodiscard]] bool counts_chapters(const Tokens& tokens, std::span<const Mark> marks, std::size_t at) const;
  bool move_own_title(Tokens& tokens, std::span<const Mark> marks, std::size_t first) const;

  std::map<std::string, Column> columns_;
  std::size_t names_ = 0;
};

/// As in "0001 Chapter 1" or "1 - Chapter 1", but not "7 Seas Chapter 1" or "Team 7_Chapter 1".
[[nodiscard]] bool is_written_as_index(const Tokens& tokens, const Mark& mark);

/// About the token after a number: the b of "12b", "12.b" or "12 (b)", the x of "12x1", the TIE of "#20.TIE".
[[nodiscard]] bool is_part_letter(const Tokens& tokens, std::size_t at);

/// Whether a keyword after the first of `marks` could be where the name's numbering starts.
[[nodiscard]] bool keyword_follows(const Tokens& tokens, std::span<const Mark> marks);

}  // namespace pagewarm::naming
