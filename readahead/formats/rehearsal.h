#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "readahead/formats/player.h"

// What a player reads before its first frame depends on the container, the streams and its options, so libavformat is
// asked: it opens the file and seeks, and each range that it reads is noted. It parses strangers' files, so it runs in
// a process of its own that can open nothing, and is killed if it takes too long or reads too much.
namespace pagewarm::formats {

/// Where pagewarm-rehearse would be: beside this program.
[[nodiscard]] std::string rehearsal_program();

struct RehearsalOptions {
  std::string program = rehearsal_program();
  /// Jellyfin reads on until it knows every stream, which in a TS file or beside an unknown font is minutes of it.
  std::uint64_t max_probe_bytes = 200 << 20;
  std::uint64_t max_bytes = 1 << 30;  ///< In all.
  std::chrono::seconds patience{20};  ///< For the helper's own work between two reads.
  /// Is to get these bytes into the cache, at a time when that is in nobody's way.
  std::function<Result<>(storage::Extent)> fetch;
};

/// Whether the helper starts. Blocks.
Result<> check_rehearsal(const RehearsalOptions& options);

/// A file that cannot be played, and a helper that hangs or dies on it, are `broken`. Blocks.
Result<std::unique_ptr<Player>> rehearse(std::string_view name, std::shared_ptr<storage::File> file,
                                         RehearsalOptions options);

}  // namespace pagewarm::formats
