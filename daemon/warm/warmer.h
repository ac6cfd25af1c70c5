#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/api/status.h"
#include "daemon/loop/storage_pools.h"
#include "daemon/warm/sighting.h"
#include "readahead/library/library.h"

namespace pagewarm::trace {
class Tracer;
}

namespace pagewarm::warm {

/// Carries out read-ahead. Loop thread only; no call blocks.
class Warmer {
 public:
  struct Options {
    bool on = true;  ///< While off, readers are still followed, for `series_read_within`.
    std::optional<std::uint64_t> budget_bytes;
    std::optional<std::size_t> fixed_width;
  };

  Warmer(loop::Loop& loop, loop::StoragePools& pools, storage::Storage& storage, library::Library& library,
         trace::Tracer& tracer, Options options);
  ~Warmer();

  /// Moves a reader, and counts a hit or a miss.
  void moved(Sighting sighting);
  /// Drops a reader and its queue: it was a sweep after all.
  void forget(const std::string& reader);

  /// Someone is reading `path` from the storage until the result is dropped. Read-ahead gives way to them, and leaves
  /// that page alone. Drop it on the loop's thread.
  [[nodiscard]] std::shared_ptr<void> give_way(const storage::Path& path);

  /// Whether read-ahead has brought in this page, or the start of this one-file chapter.
  [[nodiscard]] bool has_warmed(const storage::Path& path) const;
  /// Whether `path` is in a chapter that a reader is in, or that is warmed for one.
  [[nodiscard]] bool is_near_a_reader(const storage::Path& path) const;
  /// The series that readers have been in within the last `window`.
  [[nodiscard]] std::vector<storage::Path> series_read_within(Duration window) const;

  /// What was known of the old mounts no longer holds.
  void mounts_changed();

  [[nodiscard]] api::ReadAheadStatus status() const;
  [[nodiscard]] std::vector<api::ReaderStatus> readers() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pagewarm::warm
