#include "tools/cli/demo/demo_library.h"

#include <gmock/gmock.h>
#include <zlib.h>

#include <map>
#include <set>

#include "tests/support/scratch.h"

namespace pagewarm::cli::demo {
namespace {

using support::read_file;

std::uint32_t number_at(const std::string& bytes, std::size_t at) {
  std::uint32_t number = 0;
  for (const unsigned char byte : bytes.substr(at, 4)) number = number << 8 | byte;
  return number;
}

std::map<std::string, std::string> checked_chunks(const std::string& png) {
  std::map<std::string, std::string> chunks;
  for (std::size_t at = 8, size = 0; at < png.size(); at += size + 12) {
    size = number_at(png, at);
    EXPECT_EQ(crc32_z(0, reinterpret_cast<const Bytef*>(&png[at + 4]), size + 4), number_at(png, at + 8 + size));
    chunks[png.substr(at + 4, 4)] = png.substr(at + 8, size);
  }
  return chunks;
}

TEST(DemoLibrary, PagesAreWholePngsAndNoTwoAreAlike) {
  const support::Scratch folder;
  const Made made = make_library(folder.path(), {.chapters = 2, .pages = 2}, [](double) {}).value();
  EXPECT_EQ(made.pages, 16);
  std::set<std::string> different;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
    if (entry.path().extension() == ".png") different.insert(read_file(entry));
  }
  EXPECT_EQ(different.size(), 12);
  EXPECT_TRUE(read_file(folder / "Dusk Ferry/Chapter 2.cbz").starts_with("PK"));

  auto chunks = checked_chunks(read_file(folder / "Amber Road/Chapter 1/002.png"));
  const std::size_t expected = (number_at(chunks["IHDR"], 0) + 1) * number_at(chunks["IHDR"], 4);
  std::vector<Bytef> rows(expected + 1);
  uLongf size = rows.size();
  const std::string& packed = chunks["IDAT"];
  EXPECT_EQ(uncompress(rows.data(), &size, reinterpret_cast<const Bytef*>(packed.data()), packed.size()), Z_OK);
  EXPECT_EQ(size, expected);
  EXPECT_EQ(chunks["PLTE"].size(), 3 * 256);
}

TEST(DemoLibrary, LeavesAFolderThatIsInUseAlone) {
  const support::Scratch folder;
  support::write_file(folder / "Amber Road/Chapter 1/001.png", "mine");
  EXPECT_THAT(make_library(folder.path(), {}, [](double) {}).error().message, testing::HasSubstr("not empty"));
  EXPECT_EQ(read_file(folder / "Amber Road/Chapter 1/001.png"), "mine");
  EXPECT_FALSE(exists(folder / "Blue Hour"));
}

}  // namespace
}  // namespace pagewarm::cli::demo
