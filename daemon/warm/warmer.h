#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/api/status.h"
#include "daemon/loop/storage_pools.h"
#include "readahead/library/library.h"
#include "readahead/plan/reach.h"

namespace pagewarm::trace {
class Tracer;
}

namespace pagewarm::warm {

/// "Reader R is at page P": what a request, an inotify event and `POST /api/ahead` all come down to.
struct Sighting {
  std::string reader;       ///< Any text that tells readers apart.
  std::string_view source;  ///< A literal: "request", "watch" or "api".
  storage::Path path;       ///< A page, or a chapter. Anything else is ignored.
  /// Left empty, it is earned by turning pages, so that a grid of covers starts next to nothing.
  std::optional<plan::Reach> reach;
  std::optional<std::uint64_t> offset;  ///< In a chapter that is one file: where the last range asked for ends.
  std::size_t page = 0;                 ///< For a chapter, without `offset`: how many pages in the reader is, roughly.
};

/// Carries out read-ahead. Loop thread only; no call blocks.
class Warmer {
 public:
  /// Moves a reader, and counts a hit or a miss.
  void moved(Sighting sighting);
  /// Drops a reader and its queue: it was a sweep after all.
  void forget(const std::string& reader);

  /// Someone is reading `path` from the storage until the result is dropped. Read-ahead gives way to them, and leaves
  /// that page alone.
  [[nodiscard]] std::shared_ptr<void> give_way(const storage::Path& path);

  /// Whether read-ahead has brought in this page, or the start of this one-file chapter.
  [[nodiscard]] bool has_warmed(const storage::Path& path) const;
  /// Whether `path` is in a chapter that a reader is in, or that is warmed for one.
  [[nodiscard]] bool is_near_a_reader(const storage::Path& path) const;
  /// The series that readers have been in within the last `window`.
  [[nodiscard]] std::vector<storage::Path> series_read_within(Duration window) const;

  [[nodiscard]] api::ReadAheadStatus status() const;
  [[nodiscard]] std::vector<api::ReaderStatus> readers() const;
};

}  // namespace pagewarm::warm
