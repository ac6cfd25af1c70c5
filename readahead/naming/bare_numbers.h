#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>

#include "readahead/naming/marks.h"
#include "readahead/naming/token.h"

namespace pagewarm::naming {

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
    std::set<std::string> numbers;
    std::size_t names = 0;
    std::size_t before_numbers = 0, before_keywords = 0;  ///< Of those names.
  };

  /// About the first of `marks`.
  [[nodiscard]] bool counts_chapters(const Tokens& tokens, std::span<const Mark> marks) const;

  std::map<std::string, Column> columns_;
  std::size_t names_ = 0;
};

/// The key of the words outside brackets.
[[nodiscard]] std::string untagged_key(std::span<const Token> tokens);

/// Whether a keyword after the first of `marks` could be where the name's numbering starts.
[[nodiscard]] bool keyword_follows(const Tokens& tokens, std::span<const Mark> marks);

}  // namespace pagewarm::naming
