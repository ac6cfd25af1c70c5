#pragma once

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "tests/soak/stage.h"

namespace pagewarm::soak {

/// Readers who fetch and save pages, and a neighbouring service that reads the mount, until this is destroyed.
/// A whole body must always be the right one, and between faults every request must succeed.
class Audience {
 public:
  struct Counts {
    std::atomic<std::uint64_t> pages = 0, saves = 0, neighbours_files = 0;
    std::atomic<std::uint64_t> refused = 0;  ///< During faults.
  };

  Audience(Stage& stage, std::uint32_t seed);

  [[nodiscard]] const Counts& counts() const { return counts_; }

 private:
  Counts counts_;
  std::vector<std::jthread> threads_;
};

}  // namespace pagewarm::soak
