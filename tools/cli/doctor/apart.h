#pragma once

#include <functional>

#include "base/result.h"
#include "base/time.h"
#include "tools/cli/doctor/finding.h"

namespace pagewarm::cli::doctor {

/// Runs `checks` in a process of their own, and passes on what they say. The fault is `timeout` if they are silent for
/// `patience`. A thread would not do: one that is stuck in a dead mount outlives its process, and keeps its output
/// open.
Result<> run_apart(const std::function<void(const Say&)>& checks, Duration patience, const Say& say);

}  // namespace pagewarm::cli::doctor
