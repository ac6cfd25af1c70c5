#pragma once

#include <string>

#include "base/result.h"
#include "tools/client/target.h"

namespace pagewarm::cli::warm {

struct Options {
  client::Target target;
  std::string path;
  int parallel = 2;
  bool json = false;
};

/// Reads all that it can and prints the totals. Fails if any file could not be read.
Result<> run(const Options& options);

}  // namespace pagewarm::cli::warm
