#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "readahead/schedule/chapter.h"

// The two values that pass between following and keeping, which know nothing else of each other.
namespace pagewarm::engine {

/// One of the daemon's own clients, or any other program on the machine.
struct Client {
  std::string key;  ///< Tells own clients apart. Empty for a neighbour, since inotify names no process.
  std::string user;

  [[nodiscard]] bool is_neighbour() const { return key.empty(); }
  [[nodiscard]] Audience audience() const { return is_neighbour() ? Audience::neighbours : Audience::own_readers; }
};

/// Where in a chapter someone is. Pages count from zero, and those of a film or recording are slices of its file.
struct Position {
  enum class Certainty { guessed, seen, told };

  std::size_t page = 0;           ///< The last that was read. A player has read ahead of what it plays.
  std::size_t pages = 0;          ///< In the chapter, at that time. Zero if that is not known.
  std::size_t began = 0;          ///< The page from which it was read in order.
  Duration took{};                ///< To get from there to here.
  Duration pace = 1s;             ///< For each page.
  std::optional<double> seconds;  ///< Where a server or a person has named a time.
  Certainty certainty = Certainty::told;

  /// The very last page is cached with the index, so its read can be missed. In a long file, so can a few more.
  [[nodiscard]] bool is_at_the_end() const {
    const std::size_t unseen = pages < 10 ? 0 : std::max<std::size_t>(pages / 50, 1);
    return pages > 0 && page + 1 + unseen >= pages;
  }
  bool operator==(const Position&) const = default;
};

/// Where a stream has got to. Whether it has stopped there shows only in that no later one comes.
struct Stop {
  std::uint64_t stream = 0;
  const Client& client;
  const Chapter& chapter;
  Position position;
  bool has_jumped = false;
  Duration active{};  ///< For how long the stream has been reading since its last stop.
};

/// A held place, as a stream that comes back to it needs to know it.
struct Resume {
  std::size_t page = 0;
  std::size_t held_until = 0;  ///< The first page after it that is not held. It counts on into the next chapter.
  Duration pace{};
  bool is_read_whole = false;  ///< As the chapter before it was.
};

}  // namespace pagewarm::engine
