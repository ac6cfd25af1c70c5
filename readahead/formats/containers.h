#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "readahead/formats/fields.h"

namespace pagewarm::formats {

/// Where a video or audio file keeps what. All of it lies within the file.
struct Container {
  std::uint64_t streams_offset = 0;       ///< Where the pictures and sound begin.
  std::vector<storage::Extent> metadata;  ///< Headers, indexes, tags, covers and fonts.
};

inline constexpr std::size_t max_container_reads = 128;
inline constexpr std::uint64_t container_read_bytes = 32 << 10;

/// Walks the outermost level of MP4, Matroska, AVI, WAV, AIFF, ASF, FLAC and Ogg files, and ID3 and APE tags, going by
/// their content. It takes two to four reads as a rule. It stops where the bytes make no sense, and keeps what it had.
Result<Container> read_container(std::uint64_t file_size, const ReadExtent& read);

}  // namespace pagewarm::formats
