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
  put_all({"A/1/1.jpg", "A/2/notes.txt", "A/3/1/1.jpg", "A/4.jpg", "A/5/1.jpg", "A/6.pdf"});
  nas.fail_below("A/5", EACCES);
  EXPECT_EQ(next_of("A/1"), "A/6.pdf");
  EXPECT_THAT(nas.calls("open"), IsEmpty());
}

TEST_F(NextChapter, FollowsOneTitlesVolumesOnAShelf) {
  put_all({"Fern Vol 1/1/1.jpg", "Fern Vol 2/2/1.jpg", "Moss Vol 1/1/1.jpg"});
  EXPECT_EQ(next_of("Fern Vol 1/1"), "Fern Vol 2/2");
  EXPECT_EQ(next_of("Fern Vol 2/2"), "none");
}

TEST_F(NextChapter, PassesOverACopyAndAnOmnibus) {
  put_all({"A/Chapter 1/1.jpg", "A/Chapter 1.cbz", "A/Chapter 1-3.cbz", "A/Chapter 2/1.jpg", "A/Chapter 3.pdf"});
  EXPECT_EQ(next_of("A/Chapter 1"), "A/Chapter 2");
  EXPECT_EQ(next_of("A/Chapter 2"), "A/Chapter 3.pdf");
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

TEST_F(NextChapter, LooksIntoNoOtherSeries) {
  put_all({"Ash 1/1.jpg", "Birch/1/1.jpg", "Cedar 2/1/1.jpg", "Dogwood/1/1.jpg"});
  EXPECT_EQ(next_of("Ash 1"), "none");
  EXPECT_EQ(next_of("Birch/1"), "none");
  EXPECT_EQ(next_of("Cedar 2/1"), "none");
  for (const auto& call : nas.calls()) EXPECT_THAT(call.path, testing::Not(StartsWith("Dogwood")));
}

TEST_F(NextChapter, LooksIntoNoOtherShowAlbumOrSeason) {
  put_all({"TV/Ash/Season 1/Ash S01E01.mkv", "TV/Ash/Season 2/Ash S02E01.mkv", "TV/Ash/Season 3/Ash S03E01.mkv",
           "TV/Elm/Elm S04E01.mkv", "Jo/Low/1.mp3", "Jo/Mid/1.mp3"});
  EXPECT_EQ(next_of("TV/Ash/Season 3/Ash S03E01.mkv"), "none");
  EXPECT_EQ(next_of("Jo/Low/1.mp3"), "none");
  for (const auto& call : nas.calls()) {
    EXPECT_THAT(call.path, testing::Not(testing::ContainsRegex("Elm|Mid|Season [12]")));
  }
}

TEST_F(NextChapter, ABrokenArchiveIsListedButNotWarmedAndHasOneItself) {
  const std::string sound = make_zip(numbered_pages(20));
  nas.put("A/1.cbz", sound);
  nas.put("A/2.cbz", make_zip({{"ComicInfo.xml"}}));
  nas.put("A/3.cbz", sound.substr(0, sound.size() - 2000));
  nas.put("A/4.cbz", sound);
  EXPECT_EQ(library.list(path_of("A/1.cbz")).value().next, path_of("A/3.cbz"));
  for (const auto& call : nas.calls("open")) EXPECT_NE(call.path, "A/3.cbz");
  EXPECT_EQ(library.listed_after(path_of("A/3.cbz")), path_of("A/4.cbz"));

  EXPECT_EQ(next_of("A/1.cbz"), "A/4.cbz");
  nas.forget_calls();
  EXPECT_EQ(chapter_of("A/4.cbz"), "A/4.cbz");
  EXPECT_THAT(nas.calls("open"), IsEmpty());
}

TEST_F(NextChapter, AFoldersOrderIsKeptWhileItsNamesStayTheSame) {
  put_all({"A/1.pdf", "A/2.pdf"});
  Folders folders(nas);
  const auto first = folders.at(path_of("A")).value();
  nas.put("A/3.pdf");
  nas.remove("A/3.pdf");
  EXPECT_EQ(folders.at(path_of("A")).value(), first);
  EXPECT_THAT(nas.calls("list"), SizeIs(2));
  nas.put("A/3.pdf");
  EXPECT_THAT(folders.at(path_of("A")).value()->parts, SizeIs(3));
}

TEST_F(NextChapter, FoldersThatDivideASeriesAreCountedAsOne) {
  const std::vector<std::pair<std::string, std::string>> series_by_chapter{
      {"Author/Reed 1 (57)/Reed 1 - Author.epub", "Author"},
      {"Author/Reed 2 (12)/Reed 2 - Author.epub", "Author"},
      {"Monthly/1986/12.pdf", "Monthly"},
      {"Monthly/Monthly 1987/01.pdf", "Monthly"},
      {"Wasp/Chapters 1-50/50.pdf", "Wasp"},
      {"Wasp/Specials/1.pdf", "Wasp"},
      {"Show/Season 1/Show.S01E01.720p/show.mkv", "Show"},
      {"Shelf/Area 51/Area 51 001.pdf", "Shelf/Area 51"},
      {"1984/1.pdf", "1984"},
  };
  for (const auto& [chapter, series] : series_by_chapter) {
    nas.put(chapter);
    EXPECT_EQ(library.chapter_at(path_of(chapter)).value()->series, path_of(series));
  }
  walk_from(nas, library.index());
  EXPECT_THAT(library.index().totals({}), testing::FieldsAre(6, 9));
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
