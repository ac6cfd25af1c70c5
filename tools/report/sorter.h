#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "base/result.h"
#include "trace/verdict/record.h"

namespace pagewarm::report {

using verdict::Record;

/// Puts any number of records in order, in bounded memory. What does not fit goes to a temporary file that has no
/// name, so it is gone however the program ends.
class Sorter {
 public:
  /// A good size for a run: it sorts within the processor's cache.
  static constexpr std::size_t run_records = 16384;

  /// The temporary file goes in the first of `folders` that takes it.
  Sorter(std::size_t memory_bytes, std::vector<std::string> folders);

  /// Any thread. Takes the records, and leaves `run` empty.
  Result<> add(std::vector<Record>& run);

  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// Calls `visit` on everything, in order. Once, after the last `add`.
  Result<> drain(const std::function<void(const Record&)>& visit);

 private:
  struct Run {
    std::vector<Record> records;  ///< All of them, or those that have been read back.
    std::size_t next = 0;
    std::uint64_t offset = 0, on_disk = 0;  ///< In records.
  };

  Result<> open_file();
  Result<> spill(const std::vector<Record>& run);
  /// Leaves `run.records` empty when there are no more.
  Result<> refill(Run& run) const;

  std::size_t memory_bytes_;
  std::vector<std::string> folders_;
  std::mutex mutex_;
  std::vector<Run> runs_;
  std::uint64_t size_ = 0, spilled_ = 0;
  Descriptor file_;
  std::string file_folder_;
};

}  // namespace pagewarm::report
