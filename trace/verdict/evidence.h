#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "trace/verdict/analysis.h"
#include "trace/verdict/blame.h"

namespace pagewarm::verdict {

/// The verdict in a few plain words.
[[nodiscard]] std::string_view headline_of(const Judgement& judgement, const Analysis& analysis);

/// What is slow, and how much of the slow time that explains.
[[nodiscard]] std::string summary_of(const Judgement& judgement, const Analysis& analysis);

/// How we know: the figures for each cause, the suspects that were cleared, and what the trace could not show.
[[nodiscard]] std::vector<std::string> evidence_for(const Judgement& judgement, const Analysis& analysis);

/// Whether read-ahead reaches nearly every page before its reader does.
[[nodiscard]] bool read_ahead_keeps_up(const Judgement& judgement, const Analysis& analysis);

/// Whether the storage is slow, but read-ahead keeps up and most pages are quick.
[[nodiscard]] bool read_ahead_hides_storage(const Judgement& judgement, const Analysis& analysis);

/// Whether probes hid the standby that they might have found.
[[nodiscard]] bool standby_was_invisible(const Judgement& judgement);

}  // namespace pagewarm::verdict
