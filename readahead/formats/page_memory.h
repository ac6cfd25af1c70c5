#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "base/result.h"

namespace pagewarm::formats {

using Unpacked = std::shared_ptr<const std::string>;

/// The memory for unpacked pages. A page counts against it for as long as anyone holds it. Any thread; copies share
/// one bound, and pages may outlive them.
class PageMemory {
 public:
  /// Fills some of the buffer, and gives 0 only at the end of the page.
  using Produce = std::function<Result<std::size_t>(std::span<char>)>;

  explicit PageMemory(std::uint64_t limit_bytes) : limit_bytes_(limit_bytes) {}

  /// `size` is what the archive claims. Memory is touched only as it is filled, and a page of any other size is
  /// `broken` as soon as that shows. So is one that could never fit.
  Result<Unpacked> unpack(std::uint64_t size, const Produce& produce) const;

  [[nodiscard]] std::uint64_t limit_bytes() const { return limit_bytes_; }

 private:
  std::uint64_t limit_bytes_;
  std::shared_ptr<std::atomic<std::uint64_t>> used_bytes_ = std::make_shared<std::atomic<std::uint64_t>>(0);
};

/// `page`, or a refusal if that is not its CRC-32.
Result<Unpacked> checked(Result<Unpacked> page, std::uint32_t checksum);

}  // namespace pagewarm::formats
