#pragma once

#include <cstdint>
#include <string>

#include "base/result.h"
#include "daemon/api/profiler.h"
#include "tools/client/target.h"

// The commands of `pagewarm profile`.
namespace pagewarm::cli::live {

struct ProfileOptions {
  client::Target target;
  bool json = false;
  api::SessionOptions session;
  std::string mode, note;
  std::uint64_t cursor = 0;
};

Result<> start_session(const ProfileOptions& options);
Result<> stop_session(const ProfileOptions& options);
Result<> reset_samples(const ProfileOptions& options);
/// Only shows the mode if none is given.
Result<> change_mode(const ProfileOptions& options);
Result<> add_mark(const ProfileOptions& options);
Result<> print_samples(const ProfileOptions& options);
Result<> print_hotspots(const ProfileOptions& options);
Result<> print_capabilities(const ProfileOptions& options);

}  // namespace pagewarm::cli::live
