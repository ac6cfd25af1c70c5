#pragma once

#include <cstddef>
#include <vector>

#include "readahead/naming/token.h"

namespace pagewarm::naming {

/// A number in a name, with the keyword that says what it counts: "Vol. 2", "第3話", "c001-010" or a bare "019".
struct Mark {
  Meaning counts = Meaning::none;
  Stance stance = Stance::word;
  std::size_t first = 0, end = 0;  ///< Its tokens.
  std::size_t number = 0;
  std::size_t last = 0;            ///< The number after a dash; `number` if there is none.
  bool could_be_revision = false;  ///< The "v2" of "c08v2" or "[v2]".

  [[nodiscard]] bool is_bare() const { return counts == Meaning::none; }
};

/// From left to right. It leaves out years and other numbers inside tags, as in "(2021)" and "(of 12)".
[[nodiscard]] std::vector<Mark> find_marks(const Tokens& tokens);

}  // namespace pagewarm::naming
