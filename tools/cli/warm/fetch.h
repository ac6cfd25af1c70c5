#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/result.h"
#include "tools/cli/warm/survey.h"
#include "tools/client/client.h"

namespace pagewarm::cli::warm {

struct Fetched {
  std::uint64_t files = 0, bytes = 0;
  std::vector<Error> problems;
};

/// Has the daemon send each file, which leaves it in the daemon's page cache, and moves no reader. It fetches one
/// file on each connection at a time, and calls `progress` from their threads, never two at once.
[[nodiscard]] Fetched fetch_all(std::span<client::Client> connections, std::span<const File> files,
                                const std::function<void(double fraction, const Fetched&)>& progress);

}  // namespace pagewarm::cli::warm
