#include "readahead/library/sampling.h"

#include <algorithm>
#include <optional>
#include <random>
#include <vector>

namespace pagewarm::library {
namespace {

std::optional<Index::Folder> random_folder(const Index& index, std::mt19937_64& random) {
  std::optional<Index::Folder> chosen;
  std::uint64_t seen = 0;
  index.for_each({}, [&](const Index::Folder& folder) {
    const std::uint64_t chapters = folder.kind == Index::Kind::chapter ? 1 : folder.chapter_files;
    seen += chapters;
    if (chapters > 0 && random() % seen < chapters) chosen = folder;
  });
  return chosen;
}

storage::Extent random_run(std::uint64_t file_size, std::mt19937_64& random) {
  constexpr std::uint64_t typical_pages = 20, least_bytes = 64 << 10, most_bytes = 1 << 20;
  const std::uint64_t length = std::min(file_size, std::clamp(file_size / typical_pages, least_bytes, most_bytes));
  return {random() % (file_size / length) * length, length};
}

}  // namespace

Result<Sample> pick_sample(storage::Storage& storage, Folders& folders, const Index& index, std::uint64_t seed,
                           const std::function<bool(const storage::Path& chapter)>& allowed) {
  constexpr int most_tries = 16;
  std::mt19937_64 random(seed);
  for (int tries = 0; tries < most_tries; ++tries) {
    const std::optional<Index::Folder> indexed = random_folder(index, random);
    if (!indexed) break;
    if (indexed->kind == Index::Kind::chapter && !allowed(indexed->path)) continue;
    const auto folder = folders.at(indexed->path);
    if (!folder && folder.error().fault == Fault::missing) continue;
    if (!folder) return fail(folder.error());

    if (const auto& chapter = (*folder)->chapter) {
      return Sample{chapter->path.child(chapter->pages[random() % chapter->pages.size()].name)};
    }
    std::vector<storage::Entry> files = (*folder)->parts;
    std::erase_if(files, [](const storage::Entry& part) { return part.type != storage::Type::file; });
    if (files.empty()) continue;
    const storage::Path file = indexed->path.child(files[random() % files.size()].name);
    if (!allowed(file)) continue;
    const auto attributes = storage.stat(file);
    if (!attributes) return fail(attributes.error());
    if (attributes->size > 0) return Sample{file, random_run(attributes->size, random)};
  }
  return fail(Fault::missing, "the index has no chapter that nobody is near");
}

}  // namespace pagewarm::library
