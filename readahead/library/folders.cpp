#include "readahead/library/folders.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/text.h"
#include "readahead/library/series.h"
#include "readahead/naming/file_names.h"
#include "readahead/naming/layout.h"
#include "readahead/naming/reading_order.h"
#include "trace/measure.h"

namespace pagewarm::library {
namespace {

using naming::Medium;
using Entries = std::vector<storage::Entry>;

// Some mounts, such as rclone's and mergerfs's, can leave a folder's time alone when it changes.
constexpr Duration folder_lifetime = 30s;

// A folder's time moves in steps of up to two seconds, so a change that follows closely on another may leave it as is.
bool changed_just_now(const storage::Attributes& attributes) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const std::chrono::nanoseconds modified(attributes.modified_ns);
  return modified > now - 3s && modified < now + 3s;
}

/// Tells a folder's chapter files from the rest, which includes the sound that lies beside a video.
class ChapterFileTest {
 public:
  explicit ChapterFileTest(const Entries& entries) {
    for (const auto& [name, type] : entries) {
      if (type == storage::Type::file && naming::medium_of(name) == Medium::video) {
        video_by_stem_.emplace(lower_ascii(naming::stem_of(name)), name);
      }
    }
  }

  bool operator()(const storage::Entry& entry) const {
    const std::string_view name = entry.name;
    if (entry.type != storage::Type::file) return false;
    if (naming::medium_of(name) != Medium::audio) return naming::is_chapter_file_name(name);
    for (std::size_t dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.', dot + 1)) {
      const auto video = video_by_stem_.find(lower_ascii(name.substr(0, dot)));
      if (video != video_by_stem_.end() && naming::is_companion_of(video->second, name)) return false;
    }
    return true;
  }

 private:
  std::unordered_map<std::string, std::string> video_by_stem_;
};

/// How much of each kind a folder with video or audio holds.
struct Census {
  Census(const Entries& entries, const ChapterFileTest& is_chapter_file) {
    for (const storage::Entry& entry : entries) {
      const std::string extension = lower_ascii(naming::extension_of(entry.name));
      const Medium medium = naming::medium_of(entry.name);
      has_audiobook |= extension == "m4b";
      has_cue_sheet |= extension == "cue";
      if (medium == Medium::print || !is_chapter_file(entry)) continue;
      ++(medium == Medium::video ? videos : tracks);
      if (!naming::is_camera_name(entry.name)) titles.insert(naming::stem_of(entry.name));
    }
    if (videos + tracks == 0) return;
    for (const storage::Entry& entry : entries) count_print(entry);
  }

  void count_print(const storage::Entry& entry) {
    const std::string_view name = entry.name, stem = naming::stem_of(name);
    if (entry.type == storage::Type::folder) {
      chapter_folders += naming::is_chapter_or_volume_name(name) ? 1 : 0;
    } else if (naming::is_page_name(name)) {
      pictures += naming::is_media_artwork_name(name) || titles.contains(stem) ? 0 : 1;
    } else if (naming::is_comic_archive_name(name)) {
      ++comics;
    } else if (naming::is_chapter_file_name(name) && naming::medium_of(name) == Medium::print) {
      books += lower_ascii(naming::extension_of(stem)).starts_with("part") ? 0 : 1;  // "Film.part07.rar".
    }
  }

  [[nodiscard]] bool is_mostly_pictures() const { return pictures > titles.size() && !has_audiobook; }

  [[nodiscard]] Medium main_medium() const {
    if (comics >= std::max(videos, tracks) || (titles.empty() && pictures > 0)) return Medium::print;
    if (chapter_folders > videos + tracks && std::ranges::none_of(titles, naming::is_numbered_name))
      return Medium::print;
    if (videos >= tracks) return comics + books <= videos ? Medium::video : Medium::print;
    // One track among pages is their background music. An audiobook often comes with its text, in several formats.
    return tracks == 1 && is_mostly_pictures() && !has_cue_sheet ? Medium::print : Medium::audio;
  }

  std::unordered_set<std::string_view> titles;  ///< Of the video and audio that no camera named.
  std::size_t videos = 0, tracks = 0, pictures = 0, comics = 0, books = 0, chapter_folders = 0;
  bool has_audiobook = false, has_cue_sheet = false;
};

std::uint64_t fingerprint_of(const Entries& entries) {
  std::uint64_t sum = 0;
  for (const auto& [name, type] : entries)
    sum += std::hash<std::string>{}(name) * (2 * static_cast<unsigned>(type) + 1);
  return sum;
}

void append_in_order(Folder& folder, Entries parts) {
  std::vector<std::string_view> names;
  names.reserve(parts.size());
  for (const storage::Entry& part : parts) names.emplace_back(part.name);
  const naming::ChapterOrder order = naming::order_chapters(names);
  const auto first = static_cast<std::uint32_t>(folder.parts.size());
  const auto shifted = [&](std::uint32_t place) { return place == naming::Link::none ? place : first + place; };
  for (const std::size_t position : order.positions) folder.parts.push_back(std::move(parts[position]));
  for (const naming::Link& link : order.links) folder.links.push_back({shifted(link.next), shifted(link.copy)});
}

/// Each medium is put in order by itself, so that what lies beside a series cannot change how its names are read.
Folder arrange(Entries entries, const FolderSummary& summary, std::shared_ptr<formats::Chapter> chapter) {
  Folder folder{.medium = summary.medium, .fingerprint = fingerprint_of(entries)};
  const ChapterFileTest is_chapter_file(entries);
  std::map<Medium, Entries> parts;
  for (storage::Entry& entry : entries) {
    if (entry.type == storage::Type::folder) {
      parts[summary.medium].push_back(std::move(entry));
    } else if (is_chapter_file(entry)) {
      parts[naming::medium_of(entry.name)].push_back(std::move(entry));
    } else if (chapter && naming::is_page_name(entry.name)) {
      chapter->pages.push_back({std::move(entry.name)});
    } else {
      folder.other_files.push_back(std::move(entry.name));
    }
  }
  naming::put_in_reading_order(folder.other_files, naming::Names::pages);
  if (chapter) naming::put_in_reading_order(chapter->pages, naming::Names::pages, &formats::Page::name);
  folder.chapter = std::move(chapter);

  append_in_order(folder, std::exchange(parts[summary.medium], {}));
  for (auto& [medium, files] : parts) append_in_order(folder, std::move(files));
  return folder;
}

}  // namespace

FolderSummary summarise(const Entries& entries) {
  const ChapterFileTest is_chapter_file(entries);
  const Census census(entries, is_chapter_file);
  FolderSummary summary{.medium = census.main_medium()};
  bool only_artwork = true, only_media_artwork = true;
  for (const storage::Entry& entry : entries) {
    const auto& [name, type] = entry;
    if (type == storage::Type::folder) summary.folders.push_back(name);
    if (type != storage::Type::file) continue;
    if (naming::is_page_name(name)) {
      ++summary.pages;
      only_artwork = only_artwork && naming::is_artwork_name(name);
      only_media_artwork = only_media_artwork && naming::is_media_artwork_name(name);
    } else if (is_chapter_file(entry) && (naming::medium_of(name) == Medium::print || !census.is_mostly_pictures())) {
      if (summary.chapter_files++ == 0 || name < summary.first_chapter_file) summary.first_chapter_file = name;
    }
  }
  if (only_artwork || (only_media_artwork && !summary.folders.empty())) summary.pages = 0;
  return summary;
}

Result<bool> is_chapter_folder(storage::Storage& storage, const storage::Path& folder, const FolderSummary& summary) {
  // A folder with more empty folders below it than this is a series that is still to be filled.
  constexpr std::size_t max_listings = 32;
  if (summary.pages == 0 || summary.chapter_files > 0) return false;

  std::vector<storage::Path> pending;
  pending.reserve(summary.folders.size());
  for (const std::string& name : summary.folders) pending.push_back(folder.child(name));
  std::uint64_t files_below = 0;
  for (std::size_t listings = 0; !pending.empty(); ++listings) {
    const storage::Path below = std::move(pending.back());
    pending.pop_back();
    if (listings == max_listings || storage.mount_at(below)->point != storage.mount_at(folder)->point) return false;
    const auto entries = storage.list(below);
    if (!entries && is_out_of_reach(entries.error())) continue;
    if (!entries) return fail(entries.error());
    const FolderSummary found = summarise(*entries);
    if (const std::uint64_t files = found.pages + found.chapter_files; files > 0) {
      const std::string_view rest = folder.rest_of(below);
      files_below += files;
      if (!outweighs(summary.pages, files_below) || naming::is_numbered_name(rest.substr(0, rest.find('/'))))
        return false;
    }
    for (const std::string& name : found.folders) pending.push_back(below.child(name));
  }
  return true;
}

bool is_out_of_reach(const Error& error) {
  return error.fault == Fault::missing || error.code == EACCES || error.code == EPERM;
}

Result<std::shared_ptr<const Folder>> Folders::at(const storage::Path& path) {
  const auto attributes = storage_.stat(path);
  if (!attributes) return fail(attributes.error());
  return at(path, *attributes);
}

Result<std::shared_ptr<const Folder>> Folders::at(const storage::Path& path, const storage::Attributes& attributes) {
  if (attributes.type != storage::Type::folder) {
    return fail(Fault::missing, fmt::format("{} is not a folder", path.is_top() ? "the library" : path.text()));
  }
  return cache_.get(path, attributes,
                    [&](std::shared_ptr<const Folder> before) { return load(path, attributes, std::move(before)); });
}

PathCache<Folder>::Loaded Folders::load(const storage::Path& path, const storage::Attributes& attributes,
                                        std::shared_ptr<const Folder> before) {
  const trace::Scope measured{trace::Category::scan, "list folder"};
  const bool unsettled = changed_just_now(attributes);
  auto entries = storage_.list(path);
  if (!entries) return {fail(entries.error())};
  const FolderSummary summary = summarise(*entries);
  const Result<bool> is_chapter = is_chapter_folder(storage_, path, summary);
  if (!is_chapter) return {fail(is_chapter.error())};

  // Pages that arrive in a subfolder can turn this one into a series, and do not change its time.
  const bool depends_on_others = *is_chapter && !summary.folders.empty();
  const Duration lifetime = unsettled || depends_on_others ? Duration::zero() : folder_lifetime;
  std::size_t bytes = 0;
  for (const storage::Entry& entry : *entries) bytes += sizeof(formats::Page) + entry.name.size();

  const bool same_names = before && before->fingerprint == fingerprint_of(*entries);
  if (same_names && (*is_chapter ? before->chapter && before->chapter->attributes == attributes : !before->chapter)) {
    return {std::move(before), lifetime, bytes};
  }
  std::shared_ptr<formats::Chapter> chapter;
  if (*is_chapter) {
    chapter = std::make_shared<formats::Chapter>(
        formats::Chapter{path, series_of(storage_, path), formats::Chapter::Kind::folder, attributes});
  }
  return {std::make_shared<const Folder>(arrange(std::move(*entries), summary, std::move(chapter))), lifetime, bytes};
}

}  // namespace pagewarm::library
