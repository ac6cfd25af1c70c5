#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "readahead/formats/archive.h"
#include "readahead/formats/fields.h"

// ZIP's records, parsed from untrusted bytes. No I/O.
namespace pagewarm::formats {

/// How a member is packed.
struct ZipPacking {
  std::uint64_t packed_size = 0;
  std::uint32_t crc = 0;
  std::uint16_t method = 0, flags = 0;

  [[nodiscard]] bool is_encrypted() const { return (flags & 1) != 0; }
};

struct ZipDirectory {
  std::vector<Member> members;       ///< Each `stored` lies in the file, and starts at the member's local header.
  std::vector<ZipPacking> packings;  ///< One for each member.
  std::uint64_t offset = 0;          ///< Where the directory starts.
  /// Other bytes come before the ZIP: a self-extractor, or an outer archive that holds this one.
  bool has_prefix = false;
};

/// The most that an end record, with its comment and its ZIP64 records, can take.
inline constexpr std::uint64_t zip_tail_bytes = 56 + 20 + 22 + 0xffff;

/// Reads the file's tail, and once more if the directory does not fit in that. Nothing if the file has no end record.
Result<std::optional<ZipDirectory>> read_zip_directory(std::uint64_t file_size, const ReadExtent& read);

inline constexpr std::size_t zip_local_header_bytes = 30;

/// How far a member's data is from the start of its local header. Nothing if `header` is not one.
[[nodiscard]] std::optional<std::uint32_t> zip_data_distance(std::string_view header);

/// A local header for such a member that states its sizes, as the one in the file need not.
[[nodiscard]] std::string zip_plain_header(const ZipPacking& packing, std::uint64_t size);

}  // namespace pagewarm::formats
