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

/// What a user may mean by a path, likeliest first: that place on this machine if it is below a root, and the text
/// itself as a library path.
[[nodiscard]] std::vector<std::string> meanings_of(std::string_view typed, const std::vector<api::RootStatus>& roots);

struct Survey {
  std::vector<File> files;      ///< In reading order. An archive is one file, so that nothing is unpacked.
  std::vector<Error> problems;  ///< Of folders that could not be listed.
};

/// Whether the next call would only fail in the same way: the daemon has gone, or its storage hangs.
[[nodiscard]] bool ends_the_run(const Error& error);

/// Lists the pages and one-file chapters at or below the first of `paths` that exists.
/// `progress` is given the count so far.
Result<Survey> survey(client::Client& daemon, const std::vector<std::string>& paths,
                      const std::function<void(std::size_t)>& progress);

}  // namespace pagewarm::cli::warm
