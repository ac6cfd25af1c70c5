#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/result.h"
#include "trace/tracer.h"

namespace pagewarm::trace {

/// DATA/perf: a file of lines for each UTC day, and the flag file. Every call may block. Any thread.
///
/// It remembers nothing and keeps nothing open, so it cannot be out of step after a crash, or when another program
/// removes, rotates or truncates a file.
class Folder {
 public:
  struct Appended {
    std::uint64_t written = 0;
    std::uint64_t over_cap = 0;  ///< Counted by the `drop` line that now ends the file.
    std::uint64_t failed = 0;
    std::optional<Error> error;                     ///< Why they did.
    std::uint64_t size_before = 0, size_after = 0;  ///< Of the file, unless there is an error.
  };

  Folder(std::string path, std::uint64_t day_bytes) : path_(std::move(path)), day_bytes_(day_bytes) {}

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string file_for(std::chrono::sys_days day) const;

  /// Makes the folder, and those above it, where they are missing.
  Result<> create() const;

  /// `batches` are all of one day, and there is at least one.
  [[nodiscard]] Appended append(std::span<const Batch> batches, WallTime now) const;

  /// Goes by the date in a file's name, and leaves alone any name that the daemon would not have given.
  void remove_before(std::chrono::sys_days day) const;

  Result<bool> has_flag() const;
  Result<> set_flag(bool present) const;

 private:
  [[nodiscard]] std::string flag_file() const { return path_ + "/trace.on"; }

  std::string path_;
  std::uint64_t day_bytes_;
};

}  // namespace pagewarm::trace
