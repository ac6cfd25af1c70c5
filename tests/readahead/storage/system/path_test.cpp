#include "readahead/storage/path.h"

#include <gtest/gtest.h>

namespace pagewarm::storage {
namespace {

TEST(Path, DropsExtraSlashesAndKeepsOtherBytes) {
  EXPECT_EQ(Path::parse("//A//caf\xE9 \\ 1/")->text(), "A/caf\xE9 \\ 1");
  EXPECT_TRUE(Path::parse("/")->is_top());
  EXPECT_TRUE(Path::parse("...and Then/1..2"));
}

TEST(Path, CannotClimb) {
  using namespace std::string_view_literals;
  for (const std::string_view text : {".."sv, "A/../../etc"sv, "A/./1"sv, "A\0/1"sv}) {
    EXPECT_EQ(Path::parse(text).error().fault, Fault::invalid) << text;
  }
}

TEST(Path, HiddenNamesAreMissingInAnyCase) {
  for (const char* text : {".git/x", "A/@eaDir/1.jpg", "#Recycle", "__macosx/1", "A/._1.jpg", "A/THUMBS.DB"}) {
    EXPECT_EQ(Path::parse(text).error().fault, Fault::missing) << text;
  }
}

TEST(Path, NamesTheDepthLimit) {
  std::string folders;
  for (std::size_t depth = 0; depth < max_depth; ++depth) folders += "a/";
  EXPECT_TRUE(Path::parse(folders + "1.jpg"));
  EXPECT_NE(Path::parse(folders + "a/1.jpg").error().message.find("64"), std::string::npos);
}

TEST(Path, ContainsOnlyWholeNames) {
  const Path series = *Path::parse("A");
  EXPECT_TRUE(series.contains(*Path::parse("A/1")));
  EXPECT_FALSE(series.contains(*Path::parse("AB/1")));
  EXPECT_EQ(series.rest_of(*Path::parse("A/1/2.jpg")), "1/2.jpg");
}

}  // namespace
}  // namespace pagewarm::storage
