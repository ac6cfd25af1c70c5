#include "readahead/library/series.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "readahead/library/folders.h"
#include "readahead/naming/reading_order.h"

namespace pagewarm::library {
namespace {

using MaybeChapter = Result<std::optional<storage::Path>>;

/// One search for a next chapter.
class Search {
 public:
  Search(Folders& folders, const Index& index) : folders_(folders), index_(index) {}

  /// The first chapter in or among what follows `current` in its folder.
  MaybeChapter after(const storage::Path& current) {
    const storage::Path parent = current.parent();
    const auto folder = folders_.at(parent);
    if (!folder) return fail(folder.error());
    std::vector<storage::Entry> parts = (*folder)->parts;

    // Whatever turns out to be no chapter is struck out, so that copies are always judged against `current`.
    for (std::size_t names_read = 0; names_read < max_names_read; names_read += parts.size()) {
      const std::size_t next = following(parts, current.name());
      if (next >= parts.size()) break;
      if (MaybeChapter found = first_at(parent, parts[next]); !found || *found) return found;
      parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(next));
      std::erase_if(parts, [&](const storage::Entry& part) {
        return part.name != current.name() && is_another_series(parent.child(part.name));
      });
      if (listings_ > max_listings) break;
    }
    return std::nullopt;
  }

 private:
  // A loose chapter at the top of a library has every series for a neighbour.
  static constexpr std::size_t max_listings = 64, max_names_read = 50'000;

  static std::size_t following(const std::vector<storage::Entry>& parts, std::string_view current) {
    std::vector<std::string_view> names;
    names.reserve(parts.size());
    for (const storage::Entry& part : parts) names.emplace_back(part.name);
    const std::size_t place = std::ranges::find(names, current) - names.begin();
    return place < names.size() ? naming::following_chapter(names, place) : place;
  }

  /// `part` if it is a chapter, or its first chapter if it is a volume.
  MaybeChapter first_at(const storage::Path& parent, const storage::Entry& part) {
    storage::Path path = parent.child(part.name);
    if (part.type == storage::Type::file) return path;
    if (is_another_series(path) || path.depth() > storage::max_depth || ++listings_ > max_listings) {
      return std::nullopt;
    }
    const auto folder = folders_.at(path);
    if (!folder && is_out_of_reach(folder.error())) return std::nullopt;
    if (!folder) return fail(folder.error());
    if ((*folder)->chapter) return path;
    if (!naming::is_volume_name(part.name)) return std::nullopt;
    for (const storage::Entry& inner : (*folder)->parts) {
      if (MaybeChapter found = first_at(path, inner); !found || *found) return found;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_another_series(const storage::Path& path) const {
    const Index::Kind kind = index_.find(path).value_or(Index::Folder{}).kind;
    return kind == Index::Kind::series || kind == Index::Kind::shelf;
  }

  Folders& folders_;
  const Index& index_;
  std::size_t listings_ = 0;
};

}  // namespace

std::optional<storage::Path> root_of(const storage::Storage& storage, const storage::Path& path) {
  for (const storage::Path& root : storage.roots()) {
    if (root.contains(path)) return root;
  }
  return std::nullopt;
}

storage::Path series_of(const storage::Storage& storage, const storage::Path& chapter) {
  const storage::Path root = root_of(storage, chapter).value_or(storage::Path());
  if (chapter == root) return chapter;
  storage::Path series = chapter.parent();
  while (series != root && naming::is_volume_name(series.name())) series = series.parent();
  return series;
}

Result<std::optional<storage::Path>> next_chapter(Folders& folders, const Index& index, const storage::Path& series,
                                                  const storage::Path& chapter) {
  Search search(folders, index);
  for (storage::Path current = chapter; current != series && !current.is_top(); current = current.parent()) {
    if (MaybeChapter found = search.after(current); !found || *found) return found;
  }
  return std::nullopt;
}

}  // namespace pagewarm::library
