#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "readahead/schedule/disk.h"

namespace pagewarm::engine {

/// Notices a scan, an import or a backup by its breadth: many chapters or folders, with no rest between them. While one
/// lasts, its disk's `sweep_ends` lies ahead. Chapters are then not looked up for their first read, and the deck waits.
class Sweeps {
 public:
  explicit Sweeps(Env& env) : env_(env) {}

  /// For a read that belongs to no established stream.
  void note_read(const DiskPtr& disk, const Path& chapter, bool is_foreign);
  void note_listing(const DiskPtr& disk, const Path& folder);
  /// Writes the trace's lines. False once no run is left.
  bool tick();
  /// Other programs', since the start.
  [[nodiscard]] std::uint64_t count() const { return count_; }

 private:
  struct Run {
    TimePoint last, reported;
    std::set<Path> chapters, foreign_chapters, folders;  ///< As many as make a sweep.
    bool is_counted = false;
  };

  Run& extend(const DiskPtr& disk);
  [[nodiscard]] bool is_broad(const std::set<Path>& chapters, const Run& run) const;

  Env& env_;
  std::map<DiskPtr, Run> runs_;
  std::uint64_t count_ = 0;
};

}  // namespace pagewarm::engine
