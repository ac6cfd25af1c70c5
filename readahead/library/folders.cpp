#include "readahead/library/folders.h"

#include <fmt/core.h>

#include <cerrno>

#include "readahead/library/series.h"
#include "readahead/naming/file_names.h"
#include "readahead/naming/reading_order.h"
#include "trace/measure.h"

namespace pagewarm::library {
namespace {

// Some mounts, such as rclone's and mergerfs's, can leave a folder's time alone when it changes.
constexpr Duration folder_lifetime = 30s;

// A folder's time moves in steps of up to two seconds, so a change that follows closely on another may leave it as is.
bool changed_just_now(const storage::Attributes& attributes) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const std::chrono::nanoseconds modified(attributes.modified_ns);
  return modified > now - 3s && modified < now + 3s;
}

Folder arrange(std::vector<storage::Entry> entries, std::shared_ptr<formats::Chapter> chapter) {
  Folder folder;
  for (storage::Entry& entry : entries) {
    if (entry.type == storage::Type::folder || naming::is_chapter_file_name(entry.name)) {
      folder.parts.push_back(std::move(entry));
    } else if (chapter && naming::is_page_name(entry.name)) {
      chapter->pages.push_back({std::move(entry.name)});
    } else {
      folder.other_files.push_back(std::move(entry.name));
    }
  }
  naming::put_in_reading_order(folder.parts, naming::Names::chapters, &storage::Entry::name);
  naming::put_in_reading_order(folder.other_files, naming::Names::pages);
  if (chapter) naming::put_in_reading_order(chapter->pages, naming::Names::pages, &formats::Page::name);
  folder.chapter = std::move(chapter);
  return folder;
}

}  // namespace

FolderSummary summarise(const std::vector<storage::Entry>& entries) {
  FolderSummary summary;
  bool only_artwork = true;
  for (const storage::Entry& entry : entries) {
    if (entry.type == storage::Type::folder) summary.folders.push_back(entry.name);
    if (entry.type != storage::Type::file) continue;
    if (naming::is_page_name(entry.name)) {
      ++summary.pages;
      only_artwork = only_artwork && naming::is_artwork_name(entry.name);
    } else if (naming::is_chapter_file_name(entry.name)) {
      ++summary.chapter_files;
    }
  }
  if (only_artwork) summary.pages = 0;
  return summary;
}

Result<bool> is_chapter_folder(storage::Storage& storage, const storage::Path& folder, const FolderSummary& summary) {
  // A folder with more empty folders below it than this is a series that is still to be filled.
  constexpr std::size_t max_listings = 32;
  if (summary.pages == 0 || summary.chapter_files > 0) return false;

  std::vector<storage::Path> pending;
  pending.reserve(summary.folders.size());
  for (const std::string& name : summary.folders) pending.push_back(folder.child(name));
  for (std::size_t looks = 0; !pending.empty(); ++looks) {
    const storage::Path below = std::move(pending.back());
    pending.pop_back();
    if (looks == max_listings || storage.mount_of(below)->point != storage.mount_of(folder)->point) return false;
    const auto entries = storage.list(below);
    if (!entries && is_out_of_reach(entries.error())) continue;
    if (!entries) return fail(entries.error());
    const FolderSummary found = summarise(*entries);
    if (found.pages > 0 || found.chapter_files > 0) return false;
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
  return cache_.get(path, attributes, [&] { return load(path, attributes); });
}

PathCache<Folder>::Loaded Folders::load(const storage::Path& path, const storage::Attributes& attributes) {
  const trace::Scope measured{trace::Category::scan, "list folder"};
  const bool unsettled = changed_just_now(attributes);
  auto entries = storage_.list(path);
  if (!entries) return {fail(entries.error())};
  const FolderSummary summary = summarise(*entries);
  const Result<bool> is_chapter = is_chapter_folder(storage_, path, summary);
  if (!is_chapter) return {fail(is_chapter.error())};

  std::size_t bytes = 0;
  for (const storage::Entry& entry : *entries) bytes += sizeof(formats::Page) + entry.name.size();
  std::shared_ptr<formats::Chapter> chapter;
  if (*is_chapter) {
    chapter = std::make_shared<formats::Chapter>(
        formats::Chapter{path, series_of(storage_, path), formats::Chapter::Kind::folder, attributes});
  }
  // Pages that arrive in a subfolder turn this one into a series, and do not change its time.
  const bool depends_on_others = *is_chapter && !summary.folders.empty();
  return {std::make_shared<const Folder>(arrange(std::move(*entries), std::move(chapter))),
          unsettled || depends_on_others ? Duration::zero() : folder_lifetime, bytes};
}

}  // namespace pagewarm::library
