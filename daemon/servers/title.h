#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "readahead/storage/path.h"

namespace pagewarm::servers {

/// Something on a server's home screen, which someone may start next.
struct Title {
  enum class Reason { resume, next, added };

  storage::Path file;  ///< A file or a folder chapter. Nobody has checked that it is there.
  std::string viewer;  ///< The server's name for its user. Empty for what was just added.
  Reason reason = Reason::resume;
  std::optional<double> seconds;  ///< Within `file`. Nothing for a comic, and for what has not been begun.
  std::size_t page = 0;           ///< From 0.
  std::int64_t at_ms = 0;         ///< When it or its series was last played, or it was added. 0 if that is not known.
  bool is_playing = false;        ///< Then `seconds` is the live position, up to half a minute old.
  /// Its viewer's playback has ended since the last list. Set in one list only, on the title to resume or, if that was
  /// finished, on the next of its series.
  bool has_just_stopped = false;

  bool operator==(const Title&) const = default;
};

}  // namespace pagewarm::servers
