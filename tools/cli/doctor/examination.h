#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "tools/client/target.h"

namespace pagewarm::cli::doctor {

struct Options {
  std::vector<std::string> folders;
  client::Target target;
  bool json = false, wait = false;
  int wait_seconds = 90;
  int storage_seconds = 40;  ///< Disks can take 30 to wake.
};

/// Runs every check, and prints the findings. Fails, with no message, if any is a problem. It writes nothing to the
/// library or to DATA.
Result<> examine(const Options& options);

}  // namespace pagewarm::cli::doctor
