#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "readahead/schedule/stop.h"

namespace pagewarm::engine {

using PlaceId = std::uint64_t;

/// Who says that something will be started. Any other source is a media server's kind.
inline constexpr std::string_view source_read = "read", source_added = "added", source_arrived = "arrived";

enum class Reason { resume, next, is_new };

/// Somewhere that someone may start. This is all that is kept of it across a restart.
struct Place {
  PlaceId id = 0;
  Path chapter;
  std::uint64_t size = 0;  ///< See `Files::find`.
  Position position;

  std::string source{source_read};
  Reason reason = Reason::resume;
  std::string user;    ///< Of the daemon. Empty without sign-in, and for other services.
  std::string viewer;  ///< The server's name for whose list it is on.
  TimePoint when;

  bool is_neighbours = false;
  /// The reads ran to the end of the file far sooner than anyone could follow, as a copy's or a remux's do. Of a
  /// server's place: that server copies a chapter before it shows a page.
  bool is_outrun = false;
  Duration attention{};  ///< The time spent here and at the places that this one carries on from.
  Duration unchecked{};  ///< More of that, which joins it once planning has shown that the place is not outrun.
  PlaceId origin = 0;    ///< The place at which its stream began, until this one has replaced it.

  [[nodiscard]] bool is_inferred() const { return source == source_read || source == source_arrived; }
  [[nodiscard]] bool is_a_servers() const { return !is_inferred() && source != source_added; }
};

}  // namespace pagewarm::engine
