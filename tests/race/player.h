#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "tests/race/readers.h"

namespace pagewarm::race {

/// Plays `length` of a file or URL from `from` on, in real time, and tells `on_progress` how much has been played.
/// To perf-bench's reader each quarter of a second is a page, which has come once ffmpeg has delivered it.
struct Player {
  std::string input;
  Duration buffer = 30s;  ///< How far ffmpeg may be ahead of what is played.
  /// Does what Jellyfin does for a browser: probes at length, is started at 0:00 before it is started at `from`, and
  /// is not held back by `buffer`.
  bool remuxes = false;

  [[nodiscard]] Waits play(Duration from, Duration length, const std::function<void(Duration)>& on_progress) const;
};

/// Reads `file` as Komga does: an open for each page, and two preloaded. A page takes three seconds. A service has its
/// own record of where the pages lie, so that is taken from the `original`.
[[nodiscard]] Waits read_comic(const std::filesystem::path& file, const std::filesystem::path& original, Duration from,
                               Duration length);

}  // namespace pagewarm::race
