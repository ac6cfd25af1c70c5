#include "readahead/naming/file_names.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string>
#include <unordered_map>

#include "base/text.h"

namespace pagewarm::naming {
namespace {

enum class FileKind { page, archive, document, video, audio, subtitle, sound_track, other };

struct FileType {
  FileKind kind;
  std::string_view media_type;
  std::string_view extensions;  ///< Between commas.
};

constexpr std::string_view plain_text = "text/plain; charset=utf-8", plain_bytes = "application/octet-stream";

// Nothing here is a type that a browser runs, such as HTML or SVG: a library's files are not trusted.
constexpr auto file_types = std::to_array<FileType>({
    {FileKind::page, "image/jpeg", "jpg,jpeg,jpe,jfif"},
    {FileKind::page, "image/png", "png"},
    {FileKind::page, "image/webp", "webp"},
    {FileKind::page, "image/avif", "avif"},
    {FileKind::page, "image/jxl", "jxl"},
    {FileKind::page, "image/jp2", "jp2,j2k"},
    {FileKind::page, "image/jpx", "jpx,jpf"},
    {FileKind::page, "image/gif", "gif"},
    {FileKind::page, "image/bmp", "bmp"},
    {FileKind::page, "image/tiff", "tif,tiff"},
    {FileKind::page, "image/heic", "heic"},
    {FileKind::page, "image/heif", "heif"},
    {FileKind::archive, "application/vnd.comicbook+zip", "cbz"},
    {FileKind::archive, "application/zip", "zip"},
    {FileKind::archive, "application/vnd.comicbook-rar", "cbr"},
    {FileKind::archive, "application/vnd.rar", "rar"},
    {FileKind::archive, "application/x-7z-compressed", "cb7,7z"},
    {FileKind::archive, "application/x-tar", "cbt"},
    {FileKind::document, "application/pdf", "pdf"},
    {FileKind::document, "application/epub+zip", "epub"},
    {FileKind::video, "video/x-matroska", "mkv"},
    {FileKind::video, "video/webm", "webm"},
    {FileKind::video, "video/mp4", "mp4,m4v"},
    {FileKind::video, "video/quicktime", "mov"},
    {FileKind::video, "video/3gpp", "3gp"},
    {FileKind::video, "video/x-msvideo", "avi,divx"},
    {FileKind::video, "video/mp2t", "ts,m2ts,mts"},
    {FileKind::video, "video/mpeg", "mpg,mpeg,vob"},
    {FileKind::video, "video/ogg", "ogv,ogm"},
    {FileKind::video, "video/x-ms-wmv", "wmv"},
    {FileKind::video, "video/x-flv", "flv"},
    {FileKind::audio, "audio/mp4", "m4a,m4b"},
    {FileKind::audio, "audio/mpeg", "mp3,mp2"},
    {FileKind::audio, "audio/flac", "flac"},
    {FileKind::audio, "audio/ogg", "ogg,oga,opus"},
    {FileKind::audio, "audio/aac", "aac"},
    {FileKind::audio, "audio/x-matroska", "mka"},
    {FileKind::audio, "audio/wav", "wav"},
    {FileKind::audio, "audio/aiff", "aif,aiff"},
    {FileKind::audio, "audio/x-ms-wma", "wma"},
    {FileKind::audio, "audio/x-ape", "ape"},
    {FileKind::audio, "audio/x-wavpack", "wv"},
    {FileKind::audio, "audio/x-musepack", "mpc"},
    {FileKind::audio, "audio/x-dsf", "dsf"},
    {FileKind::subtitle, "text/vtt", "vtt"},
    {FileKind::subtitle, plain_text, "srt,ass,ssa,smi,idx,lrc,cue"},
    {FileKind::subtitle, plain_bytes, "sub,sup,mks"},
    {FileKind::sound_track, plain_bytes, "ac3,eac3,ec3,dts,dtshd,thd,truehd,mlp"},
    {FileKind::other, "application/json", "json"},
    {FileKind::other, plain_text, "txt,nfo,xml"},
});

FileType file_type_of(std::string_view name) {
  static const auto by_extension = [] {
    std::unordered_map<std::string_view, FileType> types;
    for (const FileType& type : file_types) {
      for (const std::string_view each : split(type.extensions, ',')) types.emplace(each, type);
    }
    return types;
  }();
  const std::string_view extension = extension_of(name);
  const auto found = extension.empty() ? by_extension.end() : by_extension.find(lower_ascii(extension));
  return found != by_extension.end() ? found->second : FileType{FileKind::other, plain_bytes};
}

FileKind kind_of(std::string_view name) { return file_type_of(name).kind; }

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return equal_ignoring_case(text, word); });
}

constexpr std::string_view decimal_digits = "0123456789", digits_and_separators = "0123456789 ._-()";

}  // namespace

std::string_view media_type(std::string_view name) { return file_type_of(name).media_type; }

Medium medium_of(std::string_view name) {
  const FileKind kind = kind_of(name);
  if (kind == FileKind::video) return Medium::video;
  return kind == FileKind::audio ? Medium::audio : Medium::print;
}

bool is_page_name(std::string_view name) { return kind_of(name) == FileKind::page; }

bool is_archive_name(std::string_view name) { return kind_of(name) == FileKind::archive; }

bool is_comic_archive_name(std::string_view name) {
  return is_one_of(extension_of(name), {"cbz", "cbr", "cb7", "cbt"});
}

bool is_archive_without_directory(std::string_view name) {
  return is_one_of(extension_of(name), {"cbr", "rar", "cbt", "tar"});
}

bool is_chapter_file_name(std::string_view name) {
  const FileKind kind = kind_of(name);
  return kind >= FileKind::archive && kind <= FileKind::audio;
}

bool is_artwork_name(std::string_view name) {
  return is_one_of(stem_of(name), {"cover", "folder", "poster", "banner", "fanart", "series", "thumbnail"});
}

bool is_media_artwork_name(std::string_view name) {
  std::string_view word = stem_of(name);
  word = word.substr(0, word.find_last_not_of(digits_and_separators) + 1);
  word.remove_prefix(word.find_last_of(digits_and_separators) + 1);
  return is_artwork_name(word) ||
         is_one_of(word,
                   {"thumb",  "backdrop", "background", "landscape",  "logo",     "clearlogo",     "clearart", "keyart",
                    "art",    "disc",     "discart",    "cd",         "cdart",    "front",         "back",     "inlay",
                    "inside", "tray",     "booklet",    "artist",     "albumart", "albumartsmall", "season",   "show",
                    "movie",  "default",  "screen",     "screenshot", "author"});
}

bool is_camera_name(std::string_view name) {
  constexpr std::size_t date_digits = 8;
  if (name.find_first_not_of(decimal_digits) == date_digits && name[date_digits] == '_') return true;
  const std::size_t number = name.find_first_of(decimal_digits);
  return is_one_of(name.substr(0, number),
                   {"img_", "vid_", "vid-", "mvi_", "mov_", "pxl_", "dsc", "dsc_", "dscf", "dscn", "dji_", "gopr"});
}

bool is_companion_of(std::string_view recording, std::string_view name) {
  const std::string_view stem = stem_of(recording);
  if (name.size() <= stem.size() || name[stem.size()] != '.') return false;
  if (!equal_ignoring_case(name.substr(0, stem.size()), stem)) return false;
  const FileKind kind = kind_of(name);
  // "Song.mp3" beside "Song.mp4" is played by itself, and "Film.de.mp3" is not.
  const bool is_dub =
      kind == FileKind::audio && (stem_of(name).size() > stem.size() || is_one_of(extension_of(name), {"mka"}));
  return kind == FileKind::subtitle ||
         (medium_of(recording) == Medium::video && (is_dub || kind == FileKind::sound_track));
}

bool is_unfinished_name(std::string_view name) { return finished_stem_of(name) != stem_of(name); }

std::string_view extension_of(std::string_view path) {
  const std::string_view extension = path.substr(path.rfind('.') + 1);
  return extension.size() == path.size() || extension.find('/') != std::string_view::npos ? "" : extension;
}

std::string_view stem_of(std::string_view name) {
  return kind_of(name) <= FileKind::audio ? name.substr(0, name.rfind('.')) : name;
}

std::string_view finished_stem_of(std::string_view name) {
  const std::string_view stem = stem_of(name);
  for (const std::string_view prefix : {"_UNPACK_", "_FAILED_"}) {
    if (stem.starts_with(prefix)) return stem.substr(prefix.size());
  }
  const std::size_t mark = stem.find_last_of("._");
  const bool unfinished =
      mark != std::string_view::npos &&
      is_one_of(stem.substr(mark + 1), {"tmp", "temp", "part", "partial", "incomplete", "downloading"});
  return unfinished ? stem.substr(0, mark) : stem;
}

}  // namespace pagewarm::naming
