#pragma once

#include <cstdint>
#include <vector>

#include "base/result.h"
#include "readahead/storage/storage.h"

namespace pagewarm::formats {

/// A video or audio file, open as a player would have it, that tells which bytes playing takes. Times are in seconds
/// from its start. Calls block.
class Player {
 public:
  struct Played {
    std::vector<storage::Extent> extents;  ///< In order, and without overlaps.
    std::uint64_t offset = 0;              ///< Of the first packet that is due at or after the start.
  };

  virtual ~Player() = default;

  /// Above zero.
  [[nodiscard]] virtual double duration() const = 0;
  /// What is read before any seek: headers, index, tags, fonts, and as much of the streams as it takes to know them.
  [[nodiscard]] virtual std::vector<storage::Extent> opening() const = 0;
  /// When the byte at `offset` is played.
  virtual Result<double> time_at(std::uint64_t offset) = 0;
  /// Seeks to `from` and reads on to `to`.
  virtual Result<Played> play(double from, double to) = 0;
};

}  // namespace pagewarm::formats
