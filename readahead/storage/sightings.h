#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "base/time.h"
#include "readahead/storage/mount_point.h"

namespace pagewarm::storage {

/// On which branch of a union each file was last opened or seen. A folder has that of the last file directly in it.
/// They are hints: the least recently used are forgotten, and a branch without a watch changes unseen. Any thread; no
/// I/O.
class Sightings {
 public:
  struct Sighting {
    BranchId branch = no_branch;
    BranchId other = no_branch;         ///< Has a copy, as while a mover is at work.
    std::optional<TimePoint> signaled;  ///< The last event for it on any branch.
    std::optional<TimePoint> used;      ///< When another program last opened or read it on `branch`.
  };

  explicit Sightings(std::size_t capacity = 32'768) : generation_size_(capacity / 2) {}

  /// A lookup of our own has found the file there.
  void found(const Path& file, BranchId branch);
  /// Another program has opened or read it there.
  void used(const Path& file, BranchId branch, TimePoint now);
  /// Each is true if another branch has the file too, so that the library as a whole has neither gained nor lost it.
  bool appeared(const Path& file, BranchId branch, TimePoint now);
  bool vanished(const Path& file, BranchId branch, TimePoint now);
  void forget(const Path& path);

  [[nodiscard]] Sighting of(const Path& path) const;

 private:
  /// By a hash of the path.
  using Generation = std::unordered_map<std::uint64_t, Sighting>;

  [[nodiscard]] Sighting* find(const Path& path) const;
  Sighting& add(std::uint64_t key, Sighting sighting) const;
  [[nodiscard]] Sighting& entry_for(const Path& path);
  Sighting& place(const Path& file, BranchId branch);

  const std::size_t generation_size_;
  mutable std::mutex mutex_;
  mutable Generation recent_, older_;
};

}  // namespace pagewarm::storage
