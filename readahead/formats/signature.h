#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "readahead/formats/unpack.h"

// What an archive's headers say and libarchive does not pass on, parsed from untrusted bytes. No I/O.
namespace pagewarm::formats {

inline constexpr std::uint64_t head_bytes = 4096;

/// What an archive's first bytes say about it.
struct Signature {
  Decoder::Format format = Decoder::Format::zip;
  bool solid = false;               ///< Unpacking an entry may take those before it.
  std::uint64_t opening_bytes = 0;  ///< RAR: the signature and main header, after which any entry may follow.
};

/// `head` is the file's first `head_bytes`. Unknown bytes are `missing`; a file that is known but of no use is
/// `broken`.
Result<Signature> signature_of(std::string_view head);

/// The CRC-32 in the first file header among `blocks`, if it states one.
[[nodiscard]] std::optional<std::uint32_t> rar4_checksum(std::string_view blocks);
[[nodiscard]] std::optional<std::uint32_t> rar5_checksum(std::string_view blocks);

}  // namespace pagewarm::formats
