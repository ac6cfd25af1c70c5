#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Text laid out in a terminal's columns: a Japanese character takes two, and an accent or a colour code none.
namespace pagewarm::terminal {

[[nodiscard]] std::size_t width_of(std::string_view text);

/// Cut to at most `width` columns, ending in "…" if anything is lost. Colour codes are all kept.
[[nodiscard]] std::string clipped(std::string_view text, std::size_t width);

enum class Align { left, right };

/// Columns as wide as their widest cell, two spaces apart. A heading is a row like any other.
class Table {
 public:
  /// Columns past the last one named align left.
  explicit Table(std::vector<Align> alignments = {}) : alignments_(std::move(alignments)) {}

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }

  /// Each line starts with `indent`, and ends with a line feed and no spaces.
  [[nodiscard]] std::string text(std::string_view indent = "") const;

 private:
  std::vector<Align> alignments_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace pagewarm::terminal
