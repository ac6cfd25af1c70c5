#include "readahead/naming/file_names.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace pagewarm::naming {
namespace {

enum class Role { page, archive, document, other };

struct FileType {
  std::string_view extension, media_type;
  Role role;
};

// Nothing here is a type that a browser runs, such as HTML or SVG: a library's files are not trusted.
constexpr auto file_types = std::to_array<FileType>({
    {"jpg", "image/jpeg", Role::page},
    {"png", "image/png", Role::page},
    {"webp", "image/webp", Role::page},
    {"jpeg", "image/jpeg", Role::page},
    {"jpe", "image/jpeg", Role::page},
    {"jfif", "image/jpeg", Role::page},
    {"avif", "image/avif", Role::page},
    {"jxl", "image/jxl", Role::page},
    {"gif", "image/gif", Role::page},
    {"bmp", "image/bmp", Role::page},
    {"tif", "image/tiff", Role::page},
    {"tiff", "image/tiff", Role::page},
    {"heic", "image/heic", Role::page},
    {"heif", "image/heif", Role::page},
    {"cbz", "application/vnd.comicbook+zip", Role::archive},
    {"zip", "application/zip", Role::archive},
    {"cbr", "application/vnd.comicbook-rar", Role::archive},
    {"rar", "application/vnd.rar", Role::archive},
    {"cb7", "application/x-7z-compressed", Role::archive},
    {"7z", "application/x-7z-compressed", Role::archive},
    {"cbt", "application/x-tar", Role::archive},
    {"pdf", "application/pdf", Role::document},
    {"epub", "application/epub+zip", Role::document},
    {"json", "application/json", Role::other},
    {"txt", "text/plain; charset=utf-8", Role::other},
    {"nfo", "text/plain; charset=utf-8", Role::other},
    {"xml", "text/plain; charset=utf-8", Role::other},
});

FileType file_type_of(std::string_view name) {
  const std::string_view extension = extension_of(name);
  for (const FileType& type : file_types) {
    if (equal_ignoring_case(type.extension, extension)) return type;
  }
  return {extension, "application/octet-stream", Role::other};
}

}  // namespace

std::string_view media_type(std::string_view name) { return file_type_of(name).media_type; }

bool is_page_name(std::string_view name) { return file_type_of(name).role == Role::page; }

bool is_archive_name(std::string_view name) { return file_type_of(name).role == Role::archive; }

bool is_chapter_file_name(std::string_view name) {
  const Role role = file_type_of(name).role;
  return role == Role::archive || role == Role::document;
}

bool is_artwork_name(std::string_view name) {
  static constexpr auto stems =
      std::to_array<std::string_view>({"cover", "folder", "poster", "banner", "fanart", "series", "thumbnail"});
  const std::string_view stem = name.substr(0, name.rfind('.'));
  return std::ranges::any_of(stems, [&](std::string_view known) { return equal_ignoring_case(stem, known); });
}

std::string_view extension_of(std::string_view path) {
  const std::size_t dot = path.find_last_of("./");
  return dot == std::string_view::npos || path[dot] == '/' ? std::string_view() : path.substr(dot + 1);
}

std::string_view stem_of(std::string_view name) {
  const FileType type = file_type_of(name);
  return type.role == Role::other ? name : name.substr(0, name.size() - type.extension.size() - 1);
}

}  // namespace pagewarm::naming
