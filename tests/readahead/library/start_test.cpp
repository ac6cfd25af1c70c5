#include <cerrno>

#include "tests/readahead/library/library_fixture.h"

namespace pagewarm::library {
namespace {

class Starts : public LibraryTest {
 protected:
  std::string start_of(std::string_view name) {
    walk_from(nas, library.index());
    const auto start = library.start_of(path_of(name));
    return start ? start->chapter->path.text() : described(start.error());
  }
};

TEST_F(Starts, APageOrChapterIsItsOwnStart) {
  put_all({"A/1/1.jpg", "A/1/2.jpg", "A/Specials/1.pdf"});
  nas.put("A/2.cbz", make_zip({{"1.jpg"}, {"2.jpg"}, {"3.jpg"}}));
  EXPECT_EQ(library.start_of(path_of("A/1/2.jpg")).value().page, 1);
  EXPECT_EQ(library.start_of(path_of("A/2.cbz/3.jpg")).value().page, 2);
  EXPECT_EQ(start_of("A/1"), "A/1");
  EXPECT_EQ(start_of("A/Specials/1.pdf"), "A/Specials/1.pdf");
  EXPECT_THAT(start_of("A/2.cbz/4.jpg"), StartsWith("missing"));
}

TEST_F(Starts, APagesNameIsNeverTakenForATitle) {
  put_all({"A/Volume 5.pdf", "B/005/1.jpg"});
  EXPECT_THAT(start_of("005.jpg"), StartsWith("missing"));
}

TEST_F(Starts, AShowStartsAtItsFirstEpisodeWhateverElseItHolds) {
  const std::string episode = "/Season 02/Wold S02E01.mkv";
  int shows = 0;
  for (const char* other :
       {"Season 00/Wold S00E01.mkv", "Specials/Wold 1.mkv", "Season 01/notes.txt", "Season 01/Subs/1.srt",
        "Season 01/metadata/e1.jpg", "Season 01/Sample/s01e01.mkv", "Season 02/Subs/1.srt", "Season 02/thumbs/1.jpg",
        "Season 02/Wold S02E01.trickplay/320 - 10x10/0.jpg", "Season 02/Wold S02E01-sample.mkv",
        "Season 02/Wold S00E03.mkv", "Season 02/Guide 1.pdf", "extrafanart/a.jpg", "theme.mp3", "Wold-trailer.mp4",
        "Behind The Scenes/1.mkv", "Interviews/1.mkv", "_UNPACK_Season 01/Wold S01E01.mkv"}) {
    const std::string show = "Shelf " + std::to_string(++shows) + "/Wold";
    put_all({show + episode, show + "/Season 02/Wold S02E02.mkv", show + "/" + other});
    EXPECT_EQ(start_of(show), show + episode) << other;
  }
}

TEST_F(Starts, AFilmOrAlbumStartsAtItsRecordingAndAChapterAtItsPages) {
  put_all({"Film/Film.mkv",        "Film/snap a.png",
           "Film/snap b.png",      "Film/Film.part1.rar",
           "Film/Film.part2.rar",  "Film/Stills 1/1.jpg",
           "Album/1.flac",         "Album/2.flac",
           "Album/a.jpg",          "Album/b.jpg",
           "Album/c.jpg",          "Comic/Prologue/1.jpg",
           "Comic/Prologue/2.jpg", "Comic/Prologue/music.mp3",
           "Comic/Ch 1/1.jpg",     "Comic/Ch 2/1.jpg",
           "Comic/Ch 3/1.jpg",     "Comic/Anime.mp4",
           "Comic/theme.mp3",      "Comic/Extras/1.mkv"});
  EXPECT_EQ(start_of("Film"), "Film/Film.mkv");
  EXPECT_EQ(start_of("Album"), "Album/1.flac");
  EXPECT_EQ(start_of("Comic"), "Comic/Prologue");
}

TEST_F(Starts, SpecialsAreTakenWhereThereIsNothingElse) {
  put_all({"A/Trailers/1.mkv", "A/Specials/A S00E01.mkv", "B/Ch 1/notes.txt", "C/1.cbz", "C/3.pdf"});
  nas.put("C/2.pdf", "");
  EXPECT_EQ(start_of("A"), "A/Specials/A S00E01.mkv");
  EXPECT_EQ(start_of("B"), "broken: B holds no chapter");
  EXPECT_EQ(start_of("C"), "C/3.pdf");
}

TEST_F(Starts, AStorageErrorIsNotPassedOver) {
  put_all({"A/1/1.mkv", "A/2/1.mkv"});
  nas.fail_below("A/1", EIO);
  EXPECT_THAT(start_of("A"), StartsWith("system"));
}

TEST_F(Starts, ANameNeedsNeitherItsFoldersNorItsSpelling) {
  put_all({"Books/Ida Vane/Heron's Wake (2011)/01.mp3", "Books/Ida Vane/Heron's Wake Revisited/01.mp3",
           "Books/Ida Vane/Book 2 - Été/01.mp3", "Books/Jo Park/Slack Tide.m4b", "TV/Wold/Wold S01/Wold S01E01.mkv",
           "TV/Wold/Season 02/Wold S02E01.mkv"});
  for (const char* name : {"Heron's Wake (2011)", "herons wake", "ida vane/HERON'S WAKE", "Books/Heron's Wake"}) {
    EXPECT_EQ(start_of(name), "Books/Ida Vane/Heron's Wake (2011)/01.mp3") << name;
  }
  EXPECT_EQ(start_of("ete"), "Books/Ida Vane/Book 2 - Été/01.mp3");
  EXPECT_EQ(start_of("slack tide"), "Books/Jo Park/Slack Tide.m4b");
  EXPECT_EQ(start_of("wold/season 2"), "TV/Wold/Season 02/Wold S02E01.mkv");
  EXPECT_EQ(library.start_of(path_of("wold")).value().path, path_of("TV/Wold"));
  for (const char* name : {"Hero", "Jo Park/Heron's Wake", "?"})
    EXPECT_THAT(start_of(name), StartsWith("missing")) << name;
}

TEST_F(Starts, ANameThatFitsSeveralThingsListsThem) {
  put_all({"Books/Wold/1.mp3", "TV/Wold/1.mkv", "TV/Wold Again/1.mkv", "Films/Wold/notes.txt"});
  EXPECT_EQ(start_of("wold"), R"(invalid: "wold" matches 2 things. Give one of: "Books/Wold", "TV/Wold")");
  for (int show = 0; show < 12; ++show) nas.put("TV/Fen " + std::to_string(show) + "/1.mkv");
  EXPECT_THAT(start_of("fen"), testing::EndsWith("\"TV/Fen 7\" or 2 more"));
}

}  // namespace
}  // namespace pagewarm::library
