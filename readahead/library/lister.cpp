#include "readahead/library/lister.h"

#include <algorithm>
#include <system_error>
#include <thread>

#include "readahead/library/folders.h"
#include "readahead/library/series.h"
#include "readahead/naming/layout.h"
#include "readahead/naming/reading_order.h"

namespace pagewarm::library {
namespace {

// Among titles a number counts for no more than a word. A few one-shots do not make a shelf a series.
bool are_titles(const std::vector<Listing::Entry>& parts, std::size_t of_unknown_type) {
  const std::size_t numbered = std::ranges::count_if(parts, [](const Listing::Entry& part) {
    return part.type == Listing::Type::chapter || naming::is_volume_name(part.name);
  });
  return 2 * numbered < parts.size() - of_unknown_type;
}

}  // namespace

std::vector<Listing::Entry> Lister::entries_of(const storage::Path& path, const Folder& folder) {
  std::vector<Listing::Entry> pages, parts, others;
  if (folder.chapter) {
    for (const formats::Page& page : folder.chapter->pages) pages.push_back({page.name, Listing::Type::page});
  }
  for (const storage::Entry& part : folder.parts) {
    parts.push_back({part.name, part.type == storage::Type::file ? Listing::Type::chapter : Listing::Type::folder});
  }
  for (const std::string& name : folder.other_files) others.push_back({name, Listing::Type::file});

  std::vector<Listing::Entry*> subfolders, files;
  for (auto* group : {&pages, &parts, &others}) {
    for (Listing::Entry& entry : *group) {
      if (entry.type != Listing::Type::folder) {
        files.push_back(&entry);
      } else if (const auto type = type_without_looking(path.child(entry.name))) {
        entry.type = *type;
      } else {
        subfolders.push_back(&entry);
      }
    }
  }
  std::atomic<std::size_t> of_unknown_type = subfolders.size();
  // Types go first: they matter more than sizes.
  side_by_side(subfolders.size() + files.size(), [&](std::size_t at) {
    if (at < subfolders.size()) {
      subfolders[at]->type = type_by_looking(path.child(subfolders[at]->name));
      --of_unknown_type;
      return;
    }
    Listing::Entry& file = *files[at - subfolders.size()];
    if (const auto attributes = storage_.stat(path.child(file.name))) file.size = attributes->size;
  });

  if (are_titles(parts, of_unknown_type))
    naming::put_in_reading_order(parts, naming::Names::titles, &Listing::Entry::name);
  pages.insert(pages.end(), parts.begin(), parts.end());
  pages.insert(pages.end(), others.begin(), others.end());
  return pages;
}

std::optional<Listing::Type> Lister::type_without_looking(const storage::Path& folder) const {
  const Index::Kind kind = index_.find(folder).value_or(Index::Folder{}).kind;
  if (kind == Index::Kind::chapter) return Listing::Type::chapter;
  if (kind != Index::Kind::unknown && kind != Index::Kind::empty) return Listing::Type::folder;
  // Another root or share may be dead, and must not hold this listing up.
  const storage::Path parent = folder.parent();
  if (!root_of(storage_, parent) || storage_.mount_at(folder)->point != storage_.mount_at(parent)->point) {
    return Listing::Type::folder;
  }
  return std::nullopt;
}

Listing::Type Lister::type_by_looking(const storage::Path& folder) {
  const auto inside = storage_.list(folder);
  const bool chapter = inside && is_chapter_folder(storage_, folder, summarise(*inside)).value_or(false);
  return chapter ? Listing::Type::chapter : Listing::Type::folder;
}

void Lister::side_by_side(std::size_t count, const std::function<void(std::size_t)>& work) {
  constexpr std::size_t helpers_each = 15, helpers_in_all = 48, done_regardless = 32;
  const TimePoint deadline = Clock::now() + patience_;
  std::atomic<std::size_t> next = 0;
  const auto work_on = [&] {
    for (std::size_t at = next++; at < count && (at < done_regardless || Clock::now() < deadline); at = next++) {
      work(at);
    }
  };

  std::vector<std::jthread> helpers;
  while (helpers.size() < std::min(helpers_each, count / 2) && next < count && helpers_ < helpers_in_all) {
    try {
      helpers.emplace_back(work_on);
    } catch (const std::system_error&) {
      break;  // At the limit of threads, this one does the rest.
    }
    ++helpers_;
  }
  work_on();
  const std::size_t started = helpers.size();
  helpers.clear();
  helpers_ -= started;
}

}  // namespace pagewarm::library
