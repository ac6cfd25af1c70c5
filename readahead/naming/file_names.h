#pragma once

#include <string_view>

// What a file is, going by its name alone.
namespace pagewarm::naming {

/// The Content-Type for a file name.
[[nodiscard]] std::string_view media_type(std::string_view name);

[[nodiscard]] bool is_page_name(std::string_view name);
[[nodiscard]] bool is_archive_name(std::string_view name);
/// An archive, PDF or EPUB.
[[nodiscard]] bool is_chapter_file_name(std::string_view name);
/// An image such as "cover.jpg" or "folder.png", which library managers put in a folder that has no chapter yet.
[[nodiscard]] bool is_artwork_name(std::string_view name);

/// What follows the last dot of the last name in `path`. Empty if there is none.
[[nodiscard]] std::string_view extension_of(std::string_view path);
/// `name` without its extension, if that is a page's or a chapter's: a folder may be called "Ch.IV" or "10.5".
[[nodiscard]] std::string_view stem_of(std::string_view name);

}  // namespace pagewarm::naming
