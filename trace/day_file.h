#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/descriptor.h"
#include "base/result.h"
#include "trace/line.h"

namespace pagewarm::trace {

/// One day's file, open for a moment. It only ever gains whole lines, and never grows past its cap. Every call may
/// block.
class DayFile {
 public:
  /// Creates the file if need be, and makes it private.
  static Result<DayFile> open(const std::string& path, std::uint64_t cap_bytes);

  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// The first of `lines`: as many as leave room for a `drop` line.
  [[nodiscard]] std::string_view fitting(std::string_view lines) const;

  /// All or nothing.
  Result<> append(std::string_view lines);

  /// Counts lines that did not fit. A full file has no room for a new `drop` line each time, so one that ends the
  /// file is updated in place.
  Result<> count_over_cap(std::uint64_t lines, WallTime now);

 private:
  DayFile(std::string path, Descriptor file, std::uint64_t size, std::uint64_t cap_bytes);

  [[nodiscard]] Result<> read_end();
  [[nodiscard]] std::uint64_t room() const;

  std::string path_;
  Descriptor file_;
  std::uint64_t size_, cap_bytes_;
  bool is_torn_ = false;                         ///< The last line has no end.
  std::optional<std::uint64_t> counted_at_end_;  ///< By the last line, if that is the cap's `drop` line.
};

}  // namespace pagewarm::trace
