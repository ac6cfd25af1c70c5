#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace pagewarm::serve {

/// Lends memory for the chunks that are copied, for want of a pipe. A client that does not read keeps its chunk for a
/// minute, so when much is out the chunks get small, and everyone is still served. Any thread; it must outlive them.
class Buffers {
 public:
  /// No longer than `wanted`.
  [[nodiscard]] std::shared_ptr<std::string> borrow(std::uint64_t wanted);

 private:
  static constexpr std::size_t usual_bytes = 128 << 10, scarce_bytes = 4 << 10, plenty_bytes = 24 << 20;

  std::atomic<std::size_t> lent_bytes_ = 0;
};

}  // namespace pagewarm::serve
