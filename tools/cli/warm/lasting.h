#pragma once

#include <span>
#include <string>
#include <vector>

#include "daemon/api/status.h"
#include "tools/cli/warm/fetch.h"
#include "tools/client/client.h"

namespace pagewarm::cli::warm {

/// The points of the mounts that do not keep what was just fetched from them. A FUSE mount's options do not tell, so
/// the starts of a few of its files are fetched again and timed.
[[nodiscard]] std::vector<std::string> forgetful_mounts(client::Client& daemon, const api::Status& status,
                                                        std::span<const Arrival> arrivals);

}  // namespace pagewarm::cli::warm
