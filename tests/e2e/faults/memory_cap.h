#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "tests/e2e/faults/under_fault.h"
#include "tests/support/sanitized.h"

namespace pagewarm::support {

/// A cgroup, of version 1 or 2, below this process's own. Where none can be made, it does nothing.
class MemoryCgroup {
 public:
  explicit MemoryCgroup(std::uint64_t limit_bytes);
  MemoryCgroup(const MemoryCgroup&) = delete;
  /// Its programs must have ended.
  ~MemoryCgroup();

  [[nodiscard]] bool exists() const { return !folder_.empty(); }
  /// The programs that `start` starts belong to it from their first instruction.
  void start_inside(const std::function<void()>& start) const;

 private:
  bool create(const std::filesystem::path& parent, const char* limit_file, std::uint64_t limit_bytes);

  std::filesystem::path folder_;
};

/// The daemon gets 128 MB. A cgroup enforces that where one can be made, and its peak is checked in any case.
class UnderMemoryCap : public UnderFault {
 protected:
  /// A sanitizer's shadow memory and quarantine need far more than the daemon.
  const std::uint64_t cap_bytes_ = std::uint64_t{sanitized() ? 4096U : 128U} << 20;

  void start(const DaemonOptions& options = {});
  void TearDown() override;

  MemoryCgroup cgroup_{cap_bytes_};
};

}  // namespace pagewarm::support
