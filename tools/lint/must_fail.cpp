// A lint that has gone blind passes everything. So tools/lint.sh first expects, of this file and its header, exactly
// the findings that their comments name.

#include "tools/lint/must_fail.h"

#include <string>
#include <utility>
#include <vector>

// Like GoogleTest's TEST, this begins a definition from within another header.
PAGEWARM_LINT_SAMPLE(used_after_move) {
  std::string kept = std::move(text);
  return kept.size() + text.size();  // finds bugprone-use-after-move
}

namespace pagewarm::lint {

bool has_none(const std::vector<int>& numbers) {
  return is_null(numbers.data()) || numbers.size() == 0;  // finds readability-container-size-empty
}

}  // namespace pagewarm::lint
