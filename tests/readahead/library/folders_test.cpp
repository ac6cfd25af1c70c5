#include <cerrno>
#include <future>
#include <set>

#include "readahead/storage/system_storage.h"
#include "tests/readahead/library/library_fixture.h"
#include "tests/support/wait.h"

namespace pagewarm::library {
namespace {

using FolderChapters = LibraryTest;
using testing::FieldsAre;
using Type = Listing::Type;

TEST_F(FolderChapters, AChapterListsItsPagesInOrderThenOtherFilesAndNamesTheNext) {
  nas.put("A/9/10.jpg", "ten");
  nas.put("A/9/2.PNG", "2");
  put_all({"A/9/ComicInfo.xml", "A/10/1.jpg"});
  const Listing listing = library.list(path_of("A/9")).value();
  EXPECT_THAT(listing.entries, ElementsAre(FieldsAre("2.PNG", Type::page, 1), FieldsAre("10.jpg", Type::page, 3),
                                           FieldsAre("ComicInfo.xml", Type::file, 4)));
  EXPECT_EQ(listing.next, path_of("A/10"));
}

TEST_F(FolderChapters, ASeriesListsTheSameBeforeAndAfterAScan) {
  put_all({"A/Chapter 1/1.jpg", "A/Chapter 2.cbz", "A/Chapter 3.pdf", "A/Chapter 4/notes.txt", "A/art.jpg"});
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT(library.list(path_of("A")).value().entries,
                ElementsAre(FieldsAre("Chapter 1", Type::chapter, std::nullopt),
                            FieldsAre("Chapter 2.cbz", Type::chapter, 4), FieldsAre("Chapter 3.pdf", Type::chapter, 4),
                            FieldsAre("Chapter 4", Type::folder, std::nullopt), FieldsAre("art.jpg", Type::file, 4)));
    walk_from(nas, library.index());
  }
}

TEST_F(FolderChapters, SeriesAreListedByTitleWhateverNumbersTheyHold) {
  put_all({"Zinc 1/1/1.jpg", "Amber 30/1/1.jpg", "Moss 2/1/1.jpg", "Fern Vol 1/1/1.jpg", "Reed 5.cbz"});
  EXPECT_THAT(names(""), ElementsAre("Amber 30", "Fern Vol 1", "Moss 2", "Reed 5.cbz", "Zinc 1"));
}

TEST_F(FolderChapters, ImagesBesideChaptersAreArtwork) {
  put_all({"A/art.jpg", "A/1/1.jpg", "B/art.jpg", "B/1.cbz", "C/art.jpg", "C/Vol 1/1/1.jpg", "D/Cover.JPG"});
  for (const char* path : {"A/art.jpg", "B/art.jpg", "C/art.jpg", "D/Cover.JPG", "A", "C/Vol 1", ""}) {
    EXPECT_THAT(chapter_of(path), StartsWith("missing")) << path;
  }
  EXPECT_EQ(fetch("A/art.jpg"), "page");
}

TEST_F(FolderChapters, ASubfolderWithoutPagesLeavesAChapterOne) {
  put_all({"A/1/1.jpg", "A/1/text/1.txt"});
  EXPECT_EQ(chapter_of("A/1/1.jpg"), "A/1");
  nas.put("A/1/text/1.jpg");
  EXPECT_THAT(chapter_of("A/1/1.jpg"), StartsWith("missing"));
}

TEST_F(FolderChapters, ASmallSubfolderLeavesAChapterOneUnlessItIsNumbered) {
  put_all({"A/1/1.jpg", "A/1/2.jpg", "A/1/bonus/a.jpg", "B/a.jpg", "B/b.jpg", "B/Ch 1/1.jpg"});
  EXPECT_EQ(chapter_of("A/1/1.jpg"), "A/1");
  EXPECT_THAT(chapter_of("B/a.jpg"), StartsWith("missing"));
  walk_from(nas, library.index());
  EXPECT_EQ(library.index().find(path_of("A/1"))->kind, Index::Kind::chapter);
  EXPECT_EQ(library.index().find(path_of("B"))->kind, Index::Kind::series);
}

TEST_F(FolderChapters, PagesAndTheClipsAmongThemAreBothChapters) {
  put_all({"Trip/1.jpg", "Trip/2.jpg", "Trip/3.mp4", "Phone/IMG_1.heic", "Phone/IMG_1.mov", "Phone/IMG_2.mov",
           "A/1.cbz", "A/pv.mp4", "B/Chapter 1/1.jpg", "B/Chapter 2/1.jpg", "B/pv.mp4"});
  EXPECT_EQ(chapter_of("Trip/1.jpg"), "Trip");
  EXPECT_EQ(chapter_of("Phone/IMG_1.heic"), "Phone");
  for (const char* clip : {"Trip/3.mp4", "Phone/IMG_2.mov", "A/pv.mp4", "B/pv.mp4"}) {
    EXPECT_EQ(chapter_of(clip), clip);
    EXPECT_EQ(names(path_of(clip).parent().text()).back(), path_of(clip).name());
  }
}

TEST_F(FolderChapters, RecordingsLeadToEachOtherWhateverOutnumbersThem) {
  put_all({"Album/CD 1/08.mp3", "Album/CD 1/09.mp3", "Album/CD 2/01.mp3", "Show/Show.S01E01/a.mkv",
           "Show/Show.S01E02/b.mkv"});
  for (const std::string number : {"1", "2", "3"}) {
    for (const char* start : {"Album/CD 1/Leaf ", "Album/CD 2/Leaf "}) nas.put(start + number + ".png");
    for (const char* start : {"Show/Show.S01E01/a.part", "Show/Show.S01E02/b.part"}) nas.put(start + number + ".rar");
  }
  EXPECT_EQ(next_of("Album/CD 1/08.mp3"), "Album/CD 1/09.mp3");
  EXPECT_EQ(next_of("Album/CD 1/09.mp3"), "Album/CD 2/01.mp3");
  EXPECT_EQ(next_of("Album/CD 1/Leaf 2.png"), "Album/CD 2");
  EXPECT_EQ(next_of("Show/Show.S01E01/a.mkv"), "Show/Show.S01E02/b.mkv");
}

TEST_F(FolderChapters, AVideosSeparateSoundOpensWithItAndIsNoChapter) {
  put_all({"A/E1.mkv", "A/E1.en.mka", "A/e1.MKA", "A/E1.ac3", "A/E1.de.aac", "A/E1.mks", "A/E1.mp3", "A/E2.mkv",
           "A/E2.en.mka", "A/E3.mka"});
  const auto chapter = library.chapter_at(path_of("A/E1.mkv")).value();
  std::set<std::string> files;
  for (const Range& range : chapter->opening) files.emplace(range.file.name());
  EXPECT_THAT(files, ElementsAre("E1.ac3", "E1.de.aac", "E1.en.mka", "E1.mks", "e1.MKA"));
  EXPECT_THAT(chapter_of("A/E1.en.mka"), StartsWith("missing"));
  EXPECT_EQ(next_of("A/E1.mkv"), "A/E2.mkv");
  EXPECT_EQ(next_of("A/E2.mkv"), "none");
  EXPECT_EQ(next_of("A/E1.mp3"), "A/E3.mka");
}

TEST_F(FolderChapters, ALibraryOfVideoAndAudioIsIndexedAndSampled) {
  put_all({"Film/Film.mkv", "Film/Film.jpg", "Film/backdrop1.jpg", "Film/backdrop2.jpg", "Film/logo.png",
           "Album/01.flac", "Album/Booklet 1.jpg", "Album/Booklet 2.jpg"});
  walk_from(nas, library.index());
  EXPECT_THAT(library.index().totals({}), FieldsAre(2, 2));
  std::set<std::string> files;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    files.insert(library.sample(seed, [](const storage::Path&) { return true; }).value().file.text());
  }
  EXPECT_THAT(files, ElementsAre("Album/01.flac", "Film/Film.mkv"));
}

TEST_F(FolderChapters, AFilmOpensWithItsSubtitlesAndIsReadOnce) {
  put_all({"A/E1.mkv", "A/E1.en.srt", "A/E1.nfo", "A/E10.srt"});
  const auto files_to_open = [&] {
    const auto chapter = library.chapter_at(path_of("A/E1.mkv")).value();
    std::vector<std::string> files;
    for (const Range& range : chapter->opening) files.push_back(range.file.text());
    return files;
  };
  EXPECT_THAT(files_to_open(), ElementsAre("A/E1.en.srt"));
  nas.forget_calls();
  EXPECT_THAT(files_to_open(), SizeIs(1));
  EXPECT_THAT(nas.calls(), testing::Each(testing::Field(&FakeStorage::Call::name, "stat")));
  nas.put("A/E1.de.ass");
  EXPECT_THAT(files_to_open(), ElementsAre("A/E1.de.ass", "A/E1.en.srt"));
  EXPECT_THAT(names("A/E1.mkv"), IsEmpty());
}

TEST_F(FolderChapters, AFolderMayBeNamedLikeAFile) {
  put_all({"A/1.cbz/1.jpg", "A/2.jpg/1.jpg"});
  EXPECT_EQ(fetch("A/1.cbz/1.jpg"), "page");
  EXPECT_EQ(chapter_of("A/1.cbz/1.jpg"), "A/1.cbz");
  EXPECT_EQ(chapter_of("A/2.jpg"), "A/2.jpg");
}

TEST_F(FolderChapters, FilesAndFoldersAreNotMistakenForEachOther) {
  put_all({"A/1/1.jpg", "A/1/notes.txt"});
  EXPECT_EQ(fetch("A/1"), "missing: A/1 is not a file");
  EXPECT_THAT(names("A/1/1.jpg"), ElementsAre(StartsWith("missing")));
  EXPECT_THAT(chapter_of("A/1/notes.txt"), StartsWith("missing"));
  EXPECT_THAT(chapter_of("A/1/2.jpg"), StartsWith("missing"));
}

TEST_F(FolderChapters, FindingAFileOrAKnownChapterIsOneLookup) {
  put_all({"A/1/1.jpg", "A/1/2.jpg"});
  ASSERT_TRUE(library.find(path_of("A/1/1.jpg")));
  EXPECT_THAT(nas.calls(), SizeIs(1));
  EXPECT_EQ(chapter_of("A/1/1.jpg"), "A/1");
  EXPECT_THAT(nas.calls(), SizeIs(3));
  EXPECT_EQ(chapter_of("A/1/2.jpg"), "A/1");
  EXPECT_THAT(nas.calls(), SizeIs(4));
}

TEST_F(FolderChapters, ThreadsThatWantOneFolderShareOneListing) {
  put_all({"A/1/1.jpg", "A/1/sub/a.txt", "B/1/1.jpg"});
  nas.hang_below("A/1/sub");
  std::vector<std::future<std::string>> answers(4);
  for (auto& answer : answers) answer = std::async(std::launch::async, [&] { return chapter_of("A/1"); });
  EXPECT_TRUE(eventually([&] { return nas.calls("stat").size() == 4 && nas.calls("list").size() == 2; }));
  EXPECT_EQ(chapter_of("B/1"), "B/1");
  EXPECT_THAT(nas.calls("list"), SizeIs(3));
  nas.resume();
  for (auto& answer : answers) EXPECT_EQ(answer.get(), "A/1");
}

TEST_F(FolderChapters, AStorageErrorIsPassedOnAndNotRemembered) {
  nas.put("A/1/1.jpg");
  nas.fail_below("A", EIO);
  EXPECT_THAT(chapter_of("A/1"), StartsWith("system"));
  nas.fail_below("A", 0);
  EXPECT_EQ(chapter_of("A/1"), "A/1");
}

TEST_F(FolderChapters, AHugeFolderIsListedWholeWhenThereIsNoTimeForSizes) {
  for (int page = 0; page < 2000; ++page) nas.put("A/1/" + std::to_string(page) + ".jpg");
  const Listing listing = Library(nas, {.listing_patience = 0s}).list(path_of("A/1")).value();
  ASSERT_THAT(listing.entries, SizeIs(2000));
  EXPECT_EQ(listing.entries.front().size, 4);
  EXPECT_EQ(listing.entries.back().size, std::nullopt);
  EXPECT_LT(nas.calls().size(), 50);
}

TEST_F(FolderChapters, AScannedSeriesIsListedWithoutLookingIntoItsChapters) {
  for (int chapter = 0; chapter < 50; ++chapter) nas.put("A/" + std::to_string(chapter) + "/1.jpg");
  walk_from(nas, library.index());
  nas.forget_calls();
  EXPECT_THAT(names("A"), SizeIs(50));
  EXPECT_THAT(nas.calls(), SizeIs(2));
}

TEST_F(FolderChapters, AnotherShareIsNotLookedIntoForAListing) {
  put_all({"A/1/1.jpg", "Remote/B/1/1.jpg", "art.jpg"});
  nas.mount("Remote");
  EXPECT_THAT(names(""), ElementsAre("A", "Remote", "art.jpg"));
  for (const auto& call : nas.calls()) EXPECT_THAT(call.path, testing::Not(StartsWith("Remote")));
}

TEST_F(FolderChapters, AVanishedLibraryIsNotAPlainMissingFile) {
  EXPECT_THAT(names(""), IsEmpty());
  EXPECT_THAT(fetch("A/1/1.jpg"), StartsWith("missing: the library folder is empty"));
  nas.put("A/1/1.jpg");
  walk_from(nas, library.index());
  EXPECT_THAT(fetch("A/1/2.jpg"), StartsWith("missing: cannot open"));
  nas.remove("A");
  EXPECT_EQ(fetch("A/1/1.jpg"), "system: the library folder is empty: check that its share is mounted");
  EXPECT_THAT(names(""), ElementsAre(StartsWith("system")));
  for (const char* path : {"A/1", "A/1/1.jpg", "A/2.cbz"}) EXPECT_THAT(chapter_of(path), StartsWith("system")) << path;
}

TEST(SeveralRoots, AreListedWithoutBeingTouchedAndFailAlone) {
  FakeStorage nas({"Comics", "Manga"});
  Library library(nas);
  nas.put("Manga/Vol 1/1/1.jpg");
  EXPECT_THAT(library.list({}).value().entries, SizeIs(2));
  for (const auto& call : nas.calls()) EXPECT_EQ(call.path, "");
  EXPECT_THAT(described(library.list(path_of("Comics")).error()), HasSubstr("folder Comics is missing"));
  EXPECT_EQ(library.chapter_at(path_of("Manga/Vol 1/1")).value()->series, path_of("Manga"));
}

TEST(RealFolders, AChangeWithinOneTickOfAFoldersTimeIsNoticed) {
  const Scratch scratch;
  storage::SystemStorage disk({.folders = {scratch.path()}});
  Library library(disk);
  write_file(scratch / "A/1/1.jpg", "page");
  const auto tick = std::filesystem::file_time_type::clock::now() + 2s;
  for (const std::size_t pages : {2, 3}) {
    write_file(scratch / "A/1" / (std::to_string(pages) + ".jpg"), "page");
    std::filesystem::last_write_time(scratch / "A/1", tick);
    EXPECT_THAT(library.chapter_at(path_of("A/1")).value()->pages, SizeIs(pages));
  }
}

TEST_F(FolderChapters, ADocumentIsSlicesWithBothEndsFirst) {
  constexpr std::uint64_t size = 3'000'000;
  nas.put("A/1.pdf", std::string(size, 'x'));
  nas.put("A/2.EPUB");
  const auto chapter = library.chapter_at(path_of("A/1.pdf")).value();
  std::uint64_t covered = 0;
  for (const formats::Page& slice : chapter->pages) covered = slice.stored.offset == covered ? slice.stored.end() : 0;
  EXPECT_EQ(covered, size);
  ASSERT_THAT(chapter->opening, SizeIs(2));
  EXPECT_EQ(chapter->opening[0].extent.offset, 0);
  EXPECT_EQ(chapter->opening[1].extent.end(), size);
  EXPECT_THAT(nas.calls("open"), IsEmpty());
  EXPECT_EQ(library.list(path_of("A/1.pdf")).value().next, path_of("A/2.EPUB"));
}

TEST_F(FolderChapters, SamplesComeFromEveryAllowedChapterAndReadNothing) {
  put_all({"A/1/1.jpg", "A/2/1.jpg", "A/cover.jpg", "B/1.pdf"});
  nas.put("B/2.cbz", std::string(4 << 20, 'x'));
  const auto allowed = [](const storage::Path& chapter) { return chapter != path_of("A/2"); };
  EXPECT_EQ(library.sample(1, allowed).error().fault, Fault::missing);
  walk_from(nas, library.index());
  std::set<std::string> files;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const Sample sample = library.sample(seed, allowed).value();
    files.insert(sample.file.text());
    EXPECT_LE(sample.extent.value_or(storage::Extent{}).length, 1 << 20);
  }
  EXPECT_THAT(files, ElementsAre("A/1/1.jpg", "B/1.pdf", "B/2.cbz"));
  EXPECT_THAT(nas.calls("open"), IsEmpty());
}

}  // namespace
}  // namespace pagewarm::library
