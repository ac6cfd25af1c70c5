#pragma once

#include <cstdint>
#include <filesystem>

#include "tests/support/process.h"

namespace pagewarm::race {

/// A new cgroup, of version 1 or 2, that bounds its members' memory, the page cache that they fill included.
/// It changes no other cgroup. Needs root, and must outlive its members.
class MemoryCgroup {
 public:
  explicit MemoryCgroup(std::uint64_t limit_bytes);
  MemoryCgroup(const MemoryCgroup&) = delete;
  MemoryCgroup& operator=(const MemoryCgroup&) = delete;
  ~MemoryCgroup();

  /// A command that joins the cgroup, and then becomes `command`.
  [[nodiscard]] support::Arguments around(const support::Arguments& command) const;

  /// Whether the kernel has had to reclaim memory to keep the limit.
  [[nodiscard]] bool was_full() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace pagewarm::race
