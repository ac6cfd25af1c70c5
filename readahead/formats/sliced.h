#pragma once

#include <cstdint>
#include <vector>

#include "readahead/formats/chapter.h"
#include "readahead/formats/fields.h"
#include "readahead/naming/file_names.h"

// Files that are served as bytes, and whose pages are slices: documents, video and audio.
namespace pagewarm::formats {

inline constexpr std::size_t max_slices = 4096;
/// However large a damaged file says that its index is.
inline constexpr std::uint64_t max_opening_bytes = 256 << 20;

/// Consecutive, and of one size but for the last: a multiple of 4 KiB, and about a second of playback or more.
[[nodiscard]] std::vector<Page> slices_of(naming::Medium medium, std::uint64_t file_size);

/// What a program reads before it shows or plays any part of the file, in order and without overlaps. That is its head
/// and tail, and in video and audio also the index, tags and attachments, wherever the container has them. It makes a
/// few small reads, and none of a document. Only a failed read is an error: bytes that make no sense add nothing.
Result<std::vector<storage::Extent>> opening_of(naming::Medium medium, std::uint64_t file_size, const ReadExtent& read);

}  // namespace pagewarm::formats
