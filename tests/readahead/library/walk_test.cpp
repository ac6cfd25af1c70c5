#include <cerrno>

#include "readahead/storage/system_storage.h"
#include "tests/readahead/library/library_fixture.h"

namespace pagewarm::library {
namespace {

using Kind = Index::Kind;

class Walks : public LibraryTest {
 protected:
  std::optional<Kind> kind_of(std::string_view path) {
    const auto folder = index.find(path_of(path));
    return folder ? std::optional(folder->kind) : std::nullopt;
  }

  Index& index = library.index();
};

TEST_F(Walks, TellEachKindOfFolderWithoutLookingUpAnyFile) {
  put_all({"Shelf/A/art.jpg", "Shelf/A/Vol 1/1/1.jpg", "Shelf/A/Vol 2/1.jpg", "Shelf/B/1.cbz", "Shelf/B/2.pdf",
           "Shelf/C/notes.txt"});
  EXPECT_EQ(walk_from(nas, index).changed, 8);
  EXPECT_EQ(kind_of("Shelf"), Kind::shelf);
  EXPECT_EQ(kind_of("Shelf/A"), Kind::series);
  EXPECT_EQ(kind_of("Shelf/A/Vol 1"), Kind::volume);
  EXPECT_EQ(kind_of("Shelf/A/Vol 2"), Kind::chapter);
  EXPECT_EQ(kind_of("Shelf/C"), Kind::empty);
  EXPECT_THAT(index.totals({}), testing::FieldsAre(2, 4));
  EXPECT_THAT(nas.calls(), SizeIs(16));
}

TEST_F(Walks, ASecondFindsNothingChangedAndListsNoChapter) {
  put_all({"A/1/1.jpg", "A/2/1.jpg"});
  walk_from(nas, index);
  nas.forget_calls();
  EXPECT_EQ(walk_from(nas, index).changed, 0);
  EXPECT_THAT(nas.calls("list"), SizeIs(2));
}

TEST_F(Walks, ACheckFollowsItsSeriesAndTouchesNoOther) {
  put_all({"1/1.jpg", "2/1.jpg", "Other/1/1.jpg"});
  walk_from(nas, index);
  nas.remove("1");
  put_all({"2/2.jpg", "Vol 2/3/1.jpg"});
  nas.forget_calls();
  EXPECT_EQ(walk_from(nas, index, "", Walk::Depth::series).changed, 4);
  EXPECT_EQ(kind_of("1"), std::nullopt);
  EXPECT_EQ(index.find(path_of("2"))->pages, 2);
  EXPECT_EQ(kind_of("Vol 2/3"), Kind::chapter);
  for (const auto& call : nas.calls()) EXPECT_THAT(call.path, testing::Not(StartsWith("Other")));
}

TEST_F(Walks, ARemovedSeriesIsDroppedButAVanishedRootIsKept) {
  put_all({"A/1/1.jpg", "B/1/1.jpg"});
  walk_from(nas, index);
  nas.remove("A");
  EXPECT_EQ(walk_from(nas, index, "A", Walk::Depth::series).root, Walk::Root::present);
  EXPECT_EQ(kind_of("A"), std::nullopt);
  nas.remove("B");
  EXPECT_EQ(walk_from(nas, index, "B", Walk::Depth::series).root, Walk::Root::empty);
  EXPECT_EQ(kind_of("B"), Kind::series);
}

TEST_F(Walks, AFolderThatCannotBeReadKeepsItsPlace) {
  put_all({"A/1/1.jpg", "B/1/1.jpg"});
  walk_from(nas, index);
  nas.fail_below("A", EIO);
  const Walk::Outcome outcome = walk_from(nas, index);
  EXPECT_EQ(outcome.failed, 1);
  EXPECT_TRUE(outcome.worth_retrying);
  EXPECT_EQ(index.totals({}).chapters, 2);
  nas.fail_below("A", EACCES);
  EXPECT_FALSE(walk_from(nas, index).worth_retrying);
}

TEST_F(Walks, AnExpiredAutomountIsLeftAlone) {
  nas.put("A/1/1.jpg");
  walk_from(nas, index);
  nas.mount("", "autofs");
  nas.forget_calls();
  walk_from(nas, index);
  EXPECT_THAT(nas.calls(), IsEmpty());
}

TEST_F(Walks, StopAtTheDepthLimit) {
  std::string deepest = "d";
  for (std::size_t depth = 1; depth < storage::max_depth; ++depth) deepest += "/d";
  nas.put(deepest + "/1.jpg");
  nas.make_folder(deepest + "/beyond");
  EXPECT_EQ(walk_from(nas, index).too_deep, 1);
  EXPECT_EQ(kind_of(deepest), Kind::chapter);
  for (const auto& call : nas.calls()) EXPECT_THAT(call.path, testing::Not(HasSubstr("beyond")));
}

TEST(RealWalks, FollowLinksButNotLoops) {
  const Scratch scratch;
  make_library(scratch.path(), {.series = 2, .chapters = 2, .pages = 1, .page_size = 16});
  std::filesystem::create_directory_symlink("..", scratch / "A/up");
  std::filesystem::create_directory_symlink(".", scratch / "A/self");
  std::filesystem::create_directory_symlink("../A", scratch / "B/over");
  storage::SystemStorage disk({.folders = {scratch.path()}});
  Index index(disk.roots());
  EXPECT_EQ(walk_from(disk, index).too_deep, 0);
  EXPECT_EQ(index.totals({}).chapters, 6);
  EXPECT_EQ(walk_from(disk, index, "A", Walk::Depth::series).changed, 0);
}

TEST(RealWalks, EndThoughLinksDoubleAtEveryLevel) {
  const Scratch scratch;
  constexpr int levels = 24;
  write_file(scratch / std::to_string(levels) / "1.jpg", "page");
  for (int level = 0; level < levels; ++level) {
    const std::filesystem::path folder = scratch / std::to_string(level), next = scratch / std::to_string(level + 1);
    std::filesystem::create_directory(folder);
    for (const char* link : {"a", "b"}) std::filesystem::create_directory_symlink(next, folder / link);
  }
  storage::SystemStorage disk({.folders = {scratch.path()}});
  Index index(disk.roots());
  EXPECT_LT(walk_from(disk, index).changed, 1000);
}

}  // namespace
}  // namespace pagewarm::library
