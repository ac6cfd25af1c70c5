#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "tools/compare/measurements.h"

namespace pagewarm::compare {

enum class Verdict { unchanged, established, not_established, not_measured, not_evidence };

/// As reports spell it: "not-established".
[[nodiscard]] std::string_view name_of(Verdict verdict);

/// One figure, before and after.
struct Change {
  std::string scenario, phase, column, unit;
  std::optional<double> before, after;
  std::optional<double> delta;    ///< The least change that both ranges allow; nothing unless they are apart, or equal.
  std::optional<double> percent;  ///< `delta` against `before`; nothing when that is zero.
  Verdict verdict = Verdict::not_measured;
  std::string note;  ///< Both ranges and sample counts.
};

struct MetaDifference {
  std::string name;
  std::optional<std::string> before, after;
};

struct Diff {
  std::vector<Change> rows;
  std::size_t established = 0;
  std::vector<std::string> only_in_baseline, only_in_current;  ///< Each is "scenario/phase".
  std::vector<MetaDifference> meta_differences;
  /// Set when some ranges are apart on too few samples: this many on each side would have been enough.
  std::optional<std::size_t> samples_needed;
};

/// Fails if two rows share a scenario and phase, or two figures of a row a column.
Result<> check_keys(const Measurements& measurements);

/// Calls a change established only if the two ranges are apart, on so many samples that an unchanged system would show
/// any established row at most 1 time in 20. Seven samples a side carry 85 figures, and eight carry 321.
/// Pure. Fails on a duplicate key, or if the reports come from different tools.
Result<Diff> compare(const Measurements& baseline, const Measurements& current);

}  // namespace pagewarm::compare
