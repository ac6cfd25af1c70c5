#pragma once

#include <string>
#include <vector>

#include "trace/verdict/analysis.h"
#include "trace/verdict/blame.h"

namespace pagewarm::verdict {

/// What is slow, and how much of the slow time that explains.
[[nodiscard]] std::string summary_of(const Judgement& judgement, const Analysis& analysis);

/// How we know: the figures for each cause, the suspects that were cleared, and what the trace could not show.
[[nodiscard]] std::vector<std::string> evidence_for(const Judgement& judgement, const Analysis& analysis);

/// Whether the storage is slow, but read-ahead reaches nearly every page before its reader does.
[[nodiscard]] bool read_ahead_hides_storage(const Judgement& judgement);

/// Whether probes hid the standby that they might have found.
[[nodiscard]] bool standby_was_invisible(const Judgement& judgement);

}  // namespace pagewarm::verdict
