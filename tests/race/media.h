#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "tests/support/process.h"

namespace pagewarm::race {

/// `options` is split at its spaces, and each "FILE" in it is the next of `files`.
[[nodiscard]] support::Arguments ffmpeg_command(std::string_view options, const std::vector<std::string>& files);

/// Writes one file of each kind that a household has, for its titles to be links to: title.mkv, title.mp4, title.m4b
/// and title.cbz. They are dated a year ago.
void write_originals(const std::filesystem::path& folder);

[[nodiscard]] inline bool is_comic(const std::filesystem::path& file) { return file.extension() == ".cbz"; }
[[nodiscard]] inline bool is_audiobook(const std::filesystem::path& file) { return file.extension() == ".m4b"; }
/// Jellyfin resumes no video of under five minutes.
[[nodiscard]] inline Duration length_of(const std::filesystem::path& file) { return is_audiobook(file) ? 1h : 310s; }

}  // namespace pagewarm::race
