#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

namespace pagewarm::support {

/// A new cgroup, of version 1 or 2, that bounds its members' memory, the page cache that they fill included. It changes
/// no other cgroup. Where none can be made, as without root, it does nothing. It must outlive its members.
class MemoryCgroup {
 public:
  explicit MemoryCgroup(std::uint64_t limit_bytes);
  MemoryCgroup(const MemoryCgroup&) = delete;
  ~MemoryCgroup();

  [[nodiscard]] bool exists() const { return !folder_.empty(); }
  /// The programs that `start` starts belong to it from their first instruction.
  void start_inside(const std::function<void()>& start) const;
  /// Whether the kernel has had to reclaim memory to keep the limit.
  [[nodiscard]] bool was_full() const;

 private:
  std::filesystem::path own_, folder_;
};

}  // namespace pagewarm::support
