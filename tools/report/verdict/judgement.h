#pragma once

#include <optional>
#include <span>

#include "tools/report/analysis/analysis.h"
#include "tools/report/verdict/blame.h"
#include "tools/report/verdict/cause.h"

namespace pagewarm::report {

/// Loads, probes and batches together. With fewer, nothing is judged.
inline constexpr std::uint64_t enough_observations = 20;

struct Judgement {
  Cause cause = Cause::insufficient_data;
  std::optional<Cause> second;
  Blame blame;
  bool from_samples = false;  ///< There were too few loads, so probes and batches stood in for them.
  Findings findings;          ///< Of the origin where the cause cost most, or of all of them.
  Tally tally;                ///< What was judged there.
  const Origin* origin = nullptr;
};

[[nodiscard]] Judgement judge(const Findings& findings);

/// Each origin is judged alone, so a large healthy machine cannot hide a small slow one. Those that have a cause are
/// then weighed together.
[[nodiscard]] Judgement judge(std::span<const Origin> origins);

}  // namespace pagewarm::report
