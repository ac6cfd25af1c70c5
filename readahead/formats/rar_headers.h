#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "readahead/formats/signature.h"

// What RAR's headers say and libarchive does not pass on, parsed from untrusted bytes. No I/O.
namespace pagewarm::formats {

inline constexpr std::string_view rar4_mark{"Rar!\x1a\x07\0", 7}, rar5_mark{"Rar!\x1a\x07\x01\0", 8};

/// `head` starts with the mark.
Result<Signature> rar4_signature(std::string_view head);
Result<Signature> rar5_signature(std::string_view head);

/// The CRC-32 in the first file header among `blocks`, if it states one.
[[nodiscard]] std::optional<std::uint32_t> rar4_checksum(std::string_view blocks);
[[nodiscard]] std::optional<std::uint32_t> rar5_checksum(std::string_view blocks);

}  // namespace pagewarm::formats
