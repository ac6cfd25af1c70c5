#pragma once

#include <string_view>

// What a file is, going by its name alone.
namespace pagewarm::naming {

/// The Content-Type for a file name.
[[nodiscard]] std::string_view media_type(std::string_view name);

/// What a chapter is made of. Whatever is not video or audio, a folder too, is `print`.
enum class Medium { print, video, audio };
[[nodiscard]] Medium medium_of(std::string_view name);

[[nodiscard]] bool is_page_name(std::string_view name);
[[nodiscard]] bool is_archive_name(std::string_view name);
/// CBZ, CBR and the like, which hold nothing but comics.
[[nodiscard]] bool is_comic_archive_name(std::string_view name);
/// RAR and tar, whose entries can be listed only by going to each.
[[nodiscard]] bool is_archive_without_directory(std::string_view name);
/// An archive, a PDF, an EPUB, video or audio.
[[nodiscard]] bool is_chapter_file_name(std::string_view name);

/// An image such as "cover.jpg" or "folder.png", which library managers put in a folder that has no chapter yet.
[[nodiscard]] bool is_artwork_name(std::string_view name);
/// The same beside video, audio or subfolders, where there are more: "backdrop2.jpg", "S01E01-thumb.jpg".
[[nodiscard]] bool is_media_artwork_name(std::string_view name);
/// As a camera or a phone names what it records: "VID_0042.mp4", "20240131_120000.mp4".
[[nodiscard]] bool is_camera_name(std::string_view name);
/// Subtitles, lyrics, a cue sheet or a video's sound that a player loads with `recording`: "Film.en.srt" for
/// "Film.mkv".
[[nodiscard]] bool is_companion_of(std::string_view recording, std::string_view name);
/// As a downloader names what it is still writing: "Chapter 2_tmp".
[[nodiscard]] bool is_unfinished_name(std::string_view name);

/// What follows the last dot of the last name in `path`. Empty if there is none.
[[nodiscard]] std::string_view extension_of(std::string_view path);
/// `name` without its extension, if that is a page's or a chapter's: a folder may be called "Ch.IV" or "10.5".
[[nodiscard]] std::string_view stem_of(std::string_view name);
/// That, as it will be once its download has finished.
[[nodiscard]] std::string_view finished_stem_of(std::string_view name);

}  // namespace pagewarm::naming
