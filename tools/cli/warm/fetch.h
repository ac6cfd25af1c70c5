#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/result.h"
#include "base/time.h"
#include "tools/cli/warm/survey.h"
#include "tools/client/client.h"

namespace pagewarm::cli::warm {

/// A file that came whole.
struct Fetched {
  std::size_t files = 0;
  std::uint64_t bytes = 0;
  std::vector<Error> problems;
};

/// Fetches one file on each connection at a time, and calls `progress` from their threads, never two at once.
/// The result points into `files`.
[[nodiscard]] Fetched fetch_all(std::span<client::Client> connections, std::span<const File> files,
                                const std::function<void(double fraction, const Fetched&)>& progress);

}  // namespace pagewarm::cli::warm
