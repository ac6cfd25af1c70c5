#pragma once

#include "base/result.h"
#include "tools/client/target.h"

namespace pagewarm::cli::live {

struct TopOptions {
  client::Target target;
  bool once = false, names = false;
};

Result<> run_top(const TopOptions& options);

}  // namespace pagewarm::cli::live
