#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"
#include "trace/tracer.h"

namespace pagewarm::trace {

/// "trace-2026-01-31.jsonl".
[[nodiscard]] std::string day_file_name(std::chrono::year_month_day date);
/// Nothing unless the name is exactly one that the daemon writes.
[[nodiscard]] std::optional<std::chrono::sys_days> day_in_file_name(std::string_view name);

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

  Result<bool> has_flag() const;
  Result<> set_flag(bool present) const;

 private:
  [[nodiscard]] std::string flag_file() const { return path_ + "/trace.on"; }

  std::string path_;
  std::uint64_t day_bytes_;
};

}  // namespace pagewarm::trace
