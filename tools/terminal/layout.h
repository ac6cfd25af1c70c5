#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"

// Text laid out in a terminal's columns: a Japanese character takes two, and an accent or a colour code none.
namespace pagewarm::terminal {

[[nodiscard]] std::size_t width_of(std::string_view text);

/// Cut to at most `width` columns, ending in "…" if anything is lost. Colour codes are all kept.
[[nodiscard]] std::string clipped(std::string_view text, std::size_t width);

/// "0.4 s", "12 s", "3 min 20 s", "2 h 5 min", "3 d 4 h".
[[nodiscard]] std::string human_duration(Duration duration);

/// "12,345".
[[nodiscard]] std::string count_text(std::uint64_t count);

/// "1 page", "12,345 pages". The plural is the singular and an "s" unless given.
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural = "");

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
