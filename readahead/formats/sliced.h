#pragma once

#include <cstdint>
#include <vector>

#include "readahead/formats/chapter.h"
#include "readahead/naming/file_names.h"

// Files that are served as bytes, and whose pages are slices: documents, video and audio.
namespace pagewarm::formats {

inline constexpr std::size_t max_slices = 4096;
/// Text subtitles are shorter than this, and are read whole. Sound and pictures are read along with the film.
inline constexpr std::uint64_t companion_head_bytes = 1 << 20;

/// Consecutive, and of one size but for the last: a multiple of 4 KiB, and about a second of playback or more.
[[nodiscard]] std::vector<Page> slices_of(naming::Medium medium, std::uint64_t file_size);

/// What a program reads before it shows any page of a PDF or EPUB, whose table of contents is at the end.
[[nodiscard]] std::vector<storage::Extent> document_opening(std::uint64_t file_size);

}  // namespace pagewarm::formats
