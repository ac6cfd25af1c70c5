#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "daemon/api/status.h"
#include "tools/client/client.h"

namespace pagewarm::cli::warm {

struct File {
  std::string path;  ///< In the library.
  std::optional<std::uint64_t> size;
};

struct Survey {
  std::vector<File> files;      ///< In reading order. An archive is one file, so that nothing is unpacked.
  std::vector<Error> problems;  ///< Of folders that could not be listed.
};

/// Whether the next call would only fail in the same way: the daemon has gone, or its storage hangs.
[[nodiscard]] bool ends_the_run(const Error& error);

/// Lists the pages and one-file chapters at or below `typed`: that place on this machine if it is below a root, or else
/// that path in the library. `progress` is given the count so far.
Result<Survey> survey(client::Client& daemon, const std::vector<api::RootStatus>& roots, std::string_view typed,
                      const std::function<void(std::size_t)>& progress);

}  // namespace pagewarm::cli::warm
