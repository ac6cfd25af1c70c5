#pragma once

#include "base/result.h"
#include "tools/client/target.h"

namespace pagewarm::cli::live {

struct TailOptions {
  client::Target target;
  double slow_ms = 0;
  bool all = false, json = false;
};

/// Runs until it is interrupted, or the daemon stops.
Result<> run_tail(const TailOptions& options);

}  // namespace pagewarm::cli::live
