#pragma once

#include <algorithm>
#include <cstdint>

namespace pagewarm::plan {

/// How many bytes may be warmed and not yet read. Warming that evicts what it has just warmed is a loss, so each page
/// found evicted shrinks the budget, and each found still there wins a little back.
class Budget {
 public:
  explicit Budget(std::uint64_t limit_bytes) : limit_bytes_(limit_bytes) {}

  void set_limit(std::uint64_t bytes) { limit_bytes_ = bytes; }
  [[nodiscard]] std::uint64_t bytes() const { return limit_bytes_ * percent_ / 100; }

  // The floor is there because some hosts reclaim idle pages with memory to spare.
  void found_evicted() { percent_ = std::max<std::uint64_t>(25, percent_ * 9 / 10); }
  void found_cached() { percent_ = std::min<std::uint64_t>(100, percent_ + 1); }

 private:
  std::uint64_t limit_bytes_;
  std::uint64_t percent_ = 100;
};

}  // namespace pagewarm::plan
