#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

// What `GET /api/status` answers. In JSON, names are camelCase and an empty optional is null.
namespace pagewarm::api {

struct TraceStatus {
  bool on = false;
  bool forced = false;  ///< By PERF_TRACE, whatever the flag file says.
  std::string folder;
  std::uint64_t lines = 0, dropped = 0;
};

struct ReaderStatus {
  std::uint64_t id = 0;
  std::string user;    ///< Not in the JSON. Empty without sign-in, and for a neighbour.
  std::string source;  ///< "request", "watch" or "api".
  std::string chapter;
  std::uint64_t page = 0, pages = 0;     ///< `page` counts from 1.
  std::optional<std::uint64_t> percent;  ///< Of a PDF, video or the like, whose `page` is only a slice of the file.
  bool exact = true;                     ///< False where `page` is an estimate.
  std::uint64_t lead_pages = 0, lead_bytes = 0;  ///< Warm, without a gap, ahead of the reader.
  double idle_s = 0;
};

/// A place on deck.
struct PlaceStatus {
  std::string user;  ///< Not in the JSON.
  std::string series, chapter;
  std::uint64_t page = 0;
  std::optional<std::uint64_t> percent;
  std::optional<double> seconds;      ///< Of video and audio.
  bool exact = true;                  ///< False where the position is an estimate.
  std::string source;                 ///< "read", "added", "arrived" or a server's kind.
  std::string reason;                 ///< "resume", "next" or "new".
  std::optional<std::string> viewer;  ///< The user whose place it is, where that is known.
  std::uint64_t bytes = 0, held = 0;  ///< What starting there takes, and how much of that is in memory.
  double idle_s = 0;
  bool added = false;                  ///< By hand.
  std::optional<std::string> problem;  ///< Why not all is held.
};

inline constexpr std::string_view place_is_on_its_way = "it is being warmed";

/// Kept across restarts.
struct Totals {
  std::int64_t since = 0;  ///< Milliseconds since the epoch.
  std::uint64_t hits = 0, misses = 0, warmed_bytes = 0, wasted_bytes = 0;
  double saved_ms = 0;
  std::uint64_t wake_ups_hidden = 0, wake_ups_caused = 0;
  std::uint64_t starts = 0, starts_waited = 0;  ///< Sittings that began on sleeping disks.
};

struct ReadAheadStatus {
  bool on = false;
  std::uint64_t queue = 0, in_flight = 0, width = 0;
  std::uint64_t hits = 0, misses = 0;
  std::optional<double> hit_rate;  ///< 0 to 1.
  std::uint64_t warmed_bytes = 0, wasted_bytes = 0;
  std::uint64_t budget_bytes = 0, unread_bytes = 0;
  std::uint64_t held_files = 0;
  std::uint64_t deck_budget_bytes = 0;
  /// What is held, and what it would take to hold every place that is worth it. Bytes that places share count once.
  std::uint64_t deck_held_bytes = 0, deck_wanted_bytes = 0;
  std::uint64_t deck_left_out = 0;                           ///< Places for which there is no room.
  std::uint64_t descriptor_limit = 0, deck_descriptors = 0;  ///< The daemon's, and how many the deck has open.
  std::optional<std::string> deck_problem;                   ///< Why the deck cannot be saved.
};

/// The deck's share of a limit on descriptors: clients come before any cache. A place takes two or three.
[[nodiscard]] constexpr std::size_t deck_descriptors(std::size_t limit) {
  return std::min<std::size_t>(limit / 4, 1536);
}

/// Whether the deck has used up its share, and a higher limit would give it more.
[[nodiscard]] inline bool lacks_descriptors(const ReadAheadStatus& status) {
  constexpr std::uint64_t for_a_place = 3;
  const std::size_t share = deck_descriptors(status.descriptor_limit);
  return status.deck_descriptors > 0 && status.deck_descriptors + for_a_place > share &&
         share < deck_descriptors(SIZE_MAX);
}

struct RootStatus {
  std::string folder;
  std::string state;  ///< "scanning", "ready", "missing", "empty" or "failed".
  std::optional<std::string> problem;
  std::uint64_t series = 0, chapters = 0;
};

struct MountStatus {
  std::string point, type;
  std::vector<std::string> branches;  ///< Of a union: the folders that it joins, as far as they are in reach.
  std::string retention;              ///< "kept", "while-open", "until-open" or "never".
  std::string health;                 ///< "ok", or "stuck" while a call has gone unanswered for ten seconds.
  std::uint64_t running = 0, queued = 0, stuck = 0, refused = 0;
  std::string helps = "everyone";  ///< Or "own-readers" or "nobody".
  std::optional<std::string> advice;
  /// Whether the kernel tells the daemon what is cached. Nothing until another program has read a one-file chapter.
  std::optional<bool> sees_cache;
  std::optional<bool> holds;  ///< Whether a held page outlived its eviction. Nothing until one has been held there.
};

struct WatchStatus {
  bool on = false;
  std::uint64_t watches = 0, overflows = 0, sweeps = 0;
  std::uint64_t seen = 0;                ///< Pages and archives that neighbours began reading.
  std::optional<std::string> last_seen;  ///< Nothing if no neighbour has been seen since the start.
  std::optional<double> last_seen_s;     ///< Seconds ago.
  std::optional<std::string> problem;    ///< With what to raise or change.
};

/// A media server that is asked what its users will start next.
struct ServerStatus {
  std::string kind, url;
  std::uint64_t users = 0, places = 0;
  std::uint64_t unmapped = 0;                   ///< Files on its lists that were not found in the library.
  std::optional<std::string> unmapped_example;  ///< The server's path for one of those.
  std::optional<double> asked_s;                ///< Since its last answer. Nothing before the first.
  std::optional<std::string> problem;           ///< With the way out.
};

/// How many files were not found, with an example and the way out. Not yet made printable.
[[nodiscard]] std::string unmapped_text(const ServerStatus& server);

struct Status {
  std::string version;
  double uptime_s = 0;
  std::int64_t started = 0;  ///< Milliseconds since the epoch. It changes only with a restart.
  bool ready = false;
  std::uint64_t connections = 0;
  std::uint64_t read_calls = 0, read_bytes = 0;  ///< The daemon's own, on the library.
  TraceStatus trace;
  std::vector<ReaderStatus> readers;
  ReadAheadStatus read_ahead;
  std::vector<RootStatus> roots;
  std::vector<MountStatus> storage;
  WatchStatus watch;
  std::vector<ServerStatus> servers;
  bool wake_disks = false;  ///< When someone opens a server's app.
  std::vector<PlaceStatus> deck;
  std::vector<PlaceStatus> left_out;  ///< The likeliest few of the places for which there is no room.
  Totals totals;
  std::uint64_t hidden_readers = 0, hidden_places = 0;  ///< Other users', left out of `readers` and `deck`.
};

/// Whether a signed-in user may know what `reader` reads. That is empty for other services, which the first user sees.
[[nodiscard]] inline bool may_see(std::string_view user, bool is_first_user, std::string_view reader) {
  return user.empty() || (reader.empty() ? is_first_user : reader == user);
}
/// Without what others have read.
[[nodiscard]] Status as_seen_by(Status status, std::string_view user, bool is_first_user);

[[nodiscard]] std::string to_json(const Status& status);
/// `{deck, leftOut, heldBytes, wantedBytes, budgetBytes}`.
[[nodiscard]] std::string deck_to_json(const Status& status);
/// Fields that the text lacks keep their defaults, so that a command can talk to an older daemon.
Result<Status> parse_status(std::string_view json);

}  // namespace pagewarm::api
