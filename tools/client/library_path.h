#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "daemon/api/status.h"

namespace pagewarm::client {

/// What a typed path may mean in the daemon's library, the likeliest first: that place on this machine if it is below a
/// root, and that path in the library. By text alone, since looking at the library from here could hang.
[[nodiscard]] std::vector<std::string> library_paths(std::string_view typed, const std::vector<api::RootStatus>& roots);

/// Null if the status names none.
[[nodiscard]] const api::MountStatus* mount_holding(const std::string& path, const api::Status& status);

[[nodiscard]] tl::unexpected<Error> not_in_the_library(std::string_view typed);

}  // namespace pagewarm::client
