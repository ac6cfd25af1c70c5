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
struct Arrival {
  const File* file;
  Duration first_byte;
};

struct Fetched {
  std::vector<Arrival> arrivals;
  std::uint64_t bytes = 0;
  std::vector<Error> problems;
};

/// Has the daemon send the file, which leaves it in the daemon's page cache, and moves no reader.
[[nodiscard]] client::Call call_to_fetch(const File& file);

/// Fetches one file on each connection at a time, and calls `progress` from their threads, never two at once.
/// The result points into `files`.
[[nodiscard]] Fetched fetch_all(std::span<client::Client> connections, std::span<const File> files,
                                const std::function<void(double fraction, const Fetched&)>& progress);

}  // namespace pagewarm::cli::warm
