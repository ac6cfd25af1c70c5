#include <cerrno>

#include "tests/readahead/library/library_fixture.h"

namespace pagewarm::library {
namespace {

using NextChapter = LibraryTest;

TEST_F(NextChapter, CrossesVolumesAndStopsAtTheEndOfTheSeries) {
  put_all({"A/Vol 1/Ch 1/1.jpg", "A/Vol 1/Ch 2/1.jpg", "A/Vol 2/cover.jpg", "A/Vol 3/Ch 3/1.jpg", "A/Vol 10/1.jpg",
           "B/Ch 1/1.jpg"});
  EXPECT_EQ(library.chapter_at(path_of("A/Vol 1/Ch 1")).value()->series, path_of("A"));
  EXPECT_EQ(next_of("A/Vol 1/Ch 1"), "A/Vol 1/Ch 2");
  EXPECT_EQ(next_of("A/Vol 1/Ch 2"), "A/Vol 3/Ch 3");
  EXPECT_EQ(next_of("A/Vol 3/Ch 3"), "A/Vol 10");
  EXPECT_EQ(next_of("A/Vol 10"), "none");
}

TEST_F(NextChapter, SkipsWhatIsNoChapterAndOtherSeries) {
  put_all({"A/1/1.jpg", "A/2/notes.txt", "A/3/1/1.jpg", "A/4.jpg", "A/5/1.jpg", "A/6.cbz"});
  nas.fail_below("A/5", EACCES);
  EXPECT_EQ(next_of("A/1"), "A/6.cbz");
  EXPECT_THAT(nas.calls("open"), IsEmpty());
}

TEST_F(NextChapter, FollowsOneTitlesVolumesOnAShelf) {
  put_all({"Fern Vol 1/1/1.jpg", "Fern Vol 2/2/1.jpg", "Moss Vol 1/1/1.jpg"});
  EXPECT_EQ(next_of("Fern Vol 1/1"), "Fern Vol 2/2");
  EXPECT_EQ(next_of("Fern Vol 2/2"), "none");
}

TEST_F(NextChapter, PassesOverACopyAndAnOmnibus) {
  put_all({"A/Chapter 1/1.jpg", "A/Chapter 1.cbz", "A/Chapter 1-3.cbz", "A/Chapter 2/1.jpg", "A/Chapter 3.cbz"});
  EXPECT_EQ(next_of("A/Chapter 1"), "A/Chapter 2");
  EXPECT_EQ(next_of("A/Chapter 2"), "A/Chapter 3.cbz");
}

TEST_F(NextChapter, NoticesOneThatIsAddedOrFilled) {
  nas.put("A/1/1.jpg");
  walk_from(nas, library.index());
  EXPECT_EQ(next_of("A/1"), "none");
  nas.make_folder("A/2");
  EXPECT_EQ(next_of("A/1"), "none");
  nas.put("A/2/1.jpg");
  EXPECT_EQ(next_of("A/1"), "A/2");
}

TEST_F(NextChapter, CostsTheSameInALongSeries) {
  for (int chapter = 1; chapter <= 300; ++chapter) nas.put("A/" + std::to_string(chapter) + "/1.jpg");
  EXPECT_EQ(next_of("A/99"), "A/100");
  EXPECT_THAT(nas.calls("list"), SizeIs(3));
  EXPECT_THAT(nas.calls("stat"), SizeIs(3));
}

TEST_F(NextChapter, OfALooseChapterLeavesKnownSeriesAlone) {
  put_all({"1/1.jpg", "2/1/1.jpg", "3.cbz"});
  walk_from(nas, library.index());
  nas.forget_calls();
  EXPECT_EQ(next_of("1"), "3.cbz");
  for (const auto& call : nas.calls()) EXPECT_NE(call.path, "2");
}

TEST_F(NextChapter, AStorageErrorIsNotTheEndOfTheSeries) {
  put_all({"A/1/1.jpg", "A/2/1.jpg"});
  nas.fail_below("A/2", EIO);
  EXPECT_THAT(next_of("A/1"), StartsWith("system"));
  EXPECT_THAT(names("A/1"), ElementsAre("1.jpg"));
}

TEST_F(NextChapter, ALibraryThatIsOneChapterHasNone) {
  nas.put("1.jpg");
  EXPECT_EQ(next_of("1.jpg"), "none");
}

}  // namespace
}  // namespace pagewarm::library
