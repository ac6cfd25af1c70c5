#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "readahead/storage/storage.h"

namespace pagewarm::formats {

/// Gives all of an extent that lies in the file, or fails.
using ReadExtent = std::function<Result<std::string>(storage::Extent)>;

/// Takes fields, little-endian unless it says otherwise, from the front of untrusted bytes. Past their end it gives
/// zeros and nothing, and remembers that.
class Fields {
 public:
  explicit Fields(std::string_view bytes) : rest_(bytes) {}

  std::string_view bytes(std::uint64_t count) {
    overrun_ = overrun_ || count > rest_.size();
    const std::string_view taken = rest_.substr(0, std::min<std::uint64_t>(count, rest_.size()));
    rest_.remove_prefix(taken.size());
    return taken;
  }
  void skip(std::uint64_t count) { bytes(count); }

  std::uint8_t u8() { return static_cast<std::uint8_t>(number(1)); }
  std::uint16_t u16() { return static_cast<std::uint16_t>(number(2)); }
  std::uint32_t u32() { return static_cast<std::uint32_t>(number(4)); }
  std::uint64_t u64() { return number(8); }
  /// Of a longer one, the last eight bytes.
  std::uint64_t big_endian(std::uint64_t size) {
    std::uint64_t value = 0;
    for (const std::uint8_t byte : bytes(size)) value = value << 8 | byte;
    return value;
  }
  /// Seven bits a byte, the eighth saying that more follow.
  std::uint64_t varying() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = u8();
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) break;
    }
    return value;
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool overrun() const { return overrun_; }

 private:
  std::uint64_t number(std::size_t size) {
    std::uint64_t value = 0;
    int shift = 0;
    for (const std::uint8_t byte : bytes(size)) {
      value |= std::uint64_t{byte} << shift;
      shift += 8;
    }
    return value;
  }

  std::string_view rest_;
  bool overrun_ = false;
};

}  // namespace pagewarm::formats
