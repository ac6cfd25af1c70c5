#include "tools/bench/folder_catalogue.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/escape.h"
#include "readahead/naming/file_names.h"
#include "readahead/naming/reading_order.h"

namespace pagewarm::bench {

FolderCatalogue::FolderCatalogue(const std::string& folder)
    : folder_(folder), storage_({.folders = {folder}, .follow_symlinks = true}), library_(storage_) {}

Result<Catalogue::Place> FolderCatalogue::list(const std::string& key) {
  const auto refuse = [&](Error error) {
    error.message = printable(key.empty() ? fmt::format("{}: {}", folder_, error.message) : error.message);
    return fail(error);
  };
  const Result<storage::Path> path = storage::Path::parse(key);
  if (!path) return refuse(path.error());
  const auto chapter = library_.chapter_at(*path);
  if (chapter) return Place{.pages = pages_of(**chapter)};
  if (chapter.error().fault != Fault::missing) return refuse(chapter.error());
  Result<Place> parts = parts_of(*path);
  if (!parts) return refuse(parts.error());
  return parts;
}

Result<std::optional<std::string>> FolderCatalogue::next_after(const std::string& key) {
  const Result<storage::Path> path = storage::Path::parse(key);
  if (!path) return fail(path.error());
  const auto chapter = library_.chapter_at(*path);
  if (!chapter) return fail(chapter.error());
  const auto next = library_.chapter_after(**chapter);
  if (!next) return fail(next.error());
  return *next ? std::optional((*next)->text()) : std::nullopt;
}

Chapter FolderCatalogue::pages_of(const formats::Chapter& chapter) const {
  const std::string location = storage_.location_of(chapter.path).value_or("");
  Chapter pages;
  for (const formats::Page& page : chapter.pages) {
    if (chapter.kind == formats::Chapter::Kind::folder) {
      pages.push_back({location + '/' + page.name});
    } else {
      // As Komga does, which opens the archive anew for each page.
      pages.push_back({location});
      for (const formats::Range& range : chapter.opening) pages.back().extents.push_back(range.extent);
      pages.back().extents.push_back(page.stored);
    }
  }
  return pages;
}

// `Library::list` would look into every subfolder, and this needs only their names.
Result<Catalogue::Place> FolderCatalogue::parts_of(const storage::Path& folder) {
  Result<std::vector<storage::Entry>> entries = storage_.list(folder);
  if (!entries) return fail(entries.error());
  std::erase_if(*entries, [](const storage::Entry& entry) {
    const bool has_pages =
        naming::is_chapter_file_name(entry.name) && naming::medium_of(entry.name) == naming::Medium::print;
    return entry.type != storage::Type::folder && !has_pages;
  });
  naming::put_in_reading_order(*entries, naming::Names::chapters, &storage::Entry::name);
  Place place;
  for (const storage::Entry& entry : *entries) place.inside.push_back(folder.child(entry.name).text());
  return place;
}

}  // namespace pagewarm::bench
