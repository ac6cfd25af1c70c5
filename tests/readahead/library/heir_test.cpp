#include "tests/readahead/library/library_fixture.h"

namespace pagewarm::library {
namespace {

class Heirs : public LibraryTest {
 protected:
  /// Each file's size is given with its path.
  void put_sized(std::initializer_list<std::pair<std::string_view, std::size_t>> files) {
    for (const auto& [path, size] : files) nas.put(path, std::string(size, 'x'));
  }

  std::string heir_of(std::string_view missing, std::uint64_t size = 1000) {
    const std::optional<Heir> heir = library.heir_of(path_of(missing), size);
    return !heir ? "none" : (heir->is_the_same ? "same: " : "next: ") + heir->path.text();
  }
};

TEST_F(Heirs, AnUpgradeIsTheSameChapterWhateverItsSize) {
  put_sized({{"A/Volume 1 (2019) (Digital).pdf", 11}, {"A/Volume 2.pdf", 12}});
  EXPECT_EQ(heir_of("A/Volume 1.pdf"), "same: A/Volume 1 (2019) (Digital).pdf");
  put_sized({{"Wold/Wold S01E02 Bluray-1080p.mp4", 21}, {"Wold/Wold S01E03 HDTV-720p.mkv", 22}});
  EXPECT_EQ(heir_of("Wold/Wold S01E02 HDTV-720p.mkv"), "same: Wold/Wold S01E02 Bluray-1080p.mp4");
  put_sized({{"Low Water (2019)/Low Water (2019) 2160p.mkv", 31}});
  EXPECT_EQ(heir_of("Low Water (2019)/Low Water (2019) 720p.mkv"), "same: Low Water (2019)/Low Water (2019) 2160p.mkv");
  put_sized({{"B/Chapter 4.cbz", 41}, {"B/Chapter 5/1.jpg", 42}});
  EXPECT_EQ(heir_of("B/Chapter 4"), "same: B/Chapter 4.cbz");
}

TEST_F(Heirs, ARenamedFileIsKnownByItsSize) {
  put_sized({{"A/Low Water.mkv", 1000}, {"A/x8.mkv", 12}});
  EXPECT_EQ(heir_of("A/x7f3.mkv"), "same: A/Low Water.mkv");
}

TEST_F(Heirs, ARenamedSeriesIsKnownByItsChaptersSize) {
  put_sized({{"Wold (2019)/Season 1/1.mkv", 1000}, {"Wolf/Season 1/1.mkv", 12}});
  EXPECT_EQ(heir_of("Wold/Season 1/1.mkv"), "same: Wold (2019)/Season 1/1.mkv");
  EXPECT_EQ(heir_of("Wold/Season 1/1.mkv", 999), "none");
  EXPECT_EQ(heir_of("Wold/Season 1/1.mkv", 0), "none");
}

TEST_F(Heirs, ADeletedChapterLeadsToTheNextThoughOthersHaveItsSize) {
  put_sized({{"Book/01 - Dusk.mp3", 1000}, {"Book/03 - Dawn.mp3", 1000}, {"Book/04 - Noon.mp3", 1000}});
  EXPECT_EQ(heir_of("Book/02 - Night.mp3"), "next: Book/03 - Dawn.mp3");
  EXPECT_EQ(heir_of("Book/05 - Tea.mp3"), "none");
}

TEST_F(Heirs, AFolderIsNotKnownByAPageOfCredits) {
  put_sized({{"A/Tide/1.jpg", 50}, {"A/Tide/2.jpg", 61}, {"A/Tide/3.jpg", 50}});
  put_sized({{"A/Wind/1.jpg", 50}, {"A/Wind/2.jpg", 62}, {"A/Wind/3.jpg", 50}});
  const std::uint64_t size = identifying_size(nas, *library.chapter_at(path_of("A/Tide")).value());
  nas.remove("A/Tide");
  EXPECT_THAT(heir_of("A/Tide", size), testing::Not(StartsWith("same")));
  put_sized({{"A/Ebb/1.jpg", 50}, {"A/Ebb/2.jpg", 61}, {"A/Ebb/3.jpg", 50}});
  EXPECT_EQ(heir_of("A/Tide", size), "same: A/Ebb");
}

TEST_F(Heirs, TheLastOfASeasonLeadsToTheNextSeasonThoughTheRestWereDeletedToo) {
  put_all({"Wold/Season 1/Wold S01E01.mkv", "Wold/Season 1/Extras/Outtakes.mkv", "Wold/Season 2/Wold S02E01.mkv"});
  EXPECT_EQ(heir_of("Wold/Season 1/Wold S01E02.mkv"), "next: Wold/Season 2/Wold S02E01.mkv");
  nas.remove("Wold/Season 1/Wold S01E01.mkv");
  nas.remove("Wold/Season 1/Extras");
  EXPECT_EQ(heir_of("Wold/Season 1/Wold S01E02.mkv"), "next: Wold/Season 2/Wold S02E01.mkv");
}

TEST_F(Heirs, AnotherFilmDoesNotFollowADeletedOne) {
  put_all({"Films/Amber Road (2011).mkv", "Films/Wold (2020).mkv"});
  EXPECT_EQ(heir_of("Films/Low Water (2019).mkv"), "none");
}

TEST_F(Heirs, AShareThatIsNotMountedHasNone) {
  put_all({"comics/B/2.pdf", "manga/downloads/2.pdf"});
  nas.make_folder("books");
  for (const char* missing : {"manga/B/1.pdf", "books/1.pdf", "books/B/1.pdf", "gone/B/1.pdf"})
    EXPECT_EQ(heir_of(missing), "none") << missing;
}

}  // namespace
}  // namespace pagewarm::library
