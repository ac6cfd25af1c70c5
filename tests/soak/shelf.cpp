#include "tests/soak/shelf.h"

#include <fmt/core.h>

#include <array>

#include "tests/support/archive_maker.h"
#include "tests/support/scratch.h"

namespace pagewarm::soak {
namespace {

struct SeriesShape {
  const char *name, *suffix;
  int chapters;
  std::string (*pack)(const support::ArchivedFiles&);  ///< Null for folders.
};

constexpr std::array series_shapes{
    SeriesShape{"Folders", "", 24, nullptr},
    SeriesShape{"Stored", ".cbz", 12, [](const support::ArchivedFiles& files) { return support::make_zip(files); }},
    SeriesShape{"Deflated", ".cbz", 8,
                [](const support::ArchivedFiles& files) { return support::make_zip(files, {.method = 8}); }},
    SeriesShape{"Solid", ".cb7", 2, support::make_7z},
};

Chapter write_chapter(const std::filesystem::path& library, const SeriesShape& shape, int number) {
  Chapter chapter{fmt::format("{}/{}{}", shape.name, number, shape.suffix), shape.pack != nullptr};
  support::ArchivedFiles files;
  for (std::size_t page = 1; page <= 12; ++page) {
    const std::string name = fmt::format("{:03}.jpg", page);
    chapter.pages.push_back({name, support::page_bytes(chapter.path + name, 40'000 + page * 15'000)});
    files.push_back({name, chapter.pages.back().bytes});
    if (!chapter.is_archive) support::write_file(library / chapter.path / name, files.back().bytes);
  }
  if (chapter.is_archive) support::write_file(library / chapter.path, shape.pack(files));
  return chapter;
}

}  // namespace

std::vector<Chapter> fill_shelf(const std::filesystem::path& library) {
  std::vector<Chapter> chapters;
  for (const SeriesShape& shape : series_shapes) {
    for (int number = 1; number <= shape.chapters; ++number) chapters.push_back(write_chapter(library, shape, number));
  }
  return chapters;
}

}  // namespace pagewarm::soak
