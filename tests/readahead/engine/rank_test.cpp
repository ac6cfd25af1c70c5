#include "tests/readahead/engine/nights.h"

// Which places are held when there is not room for all, or when chores leave places too.
namespace pagewarm::simulation {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;

TEST(Ranking, EveryStopIsRememberedAndTheLatestAreHeld) {
  Simulation nas(sleepy(16));
  nas.shelf.add_series("A", 5, 100);
  nas.shelf.add_series("B", 1, 100, ".cbz");
  for (const auto& [chapter, first] : {std::pair("A/1", 10), {"A/4", 10}, {"B/1.cbz", 10}, {"B/1.cbz", 70}}) {
    nas.sit({chapter, static_cast<std::size_t>(first), 12, 5s});
    nas.pass(24h);
  }
  EXPECT_THAT(nas.held(), ElementsAre("A/4 21", "B/1.cbz 21", "B/1.cbz 81"));
  EXPECT_THAT(problem_of(nas, "A/1"), Optional(HasSubstr("--deck-mb")));
  nas.pass(31 * 24h);
  EXPECT_THAT(nas.engine->deck.places.all(), IsEmpty());
}

TEST(Ranking, WhatIsCutIsNeverTheStopItself) {
  Simulation nas(sleepy(160));
  for (const std::string series : {"A", "B", "C", "D"}) {
    nas.shelf.add_series(series, 1, 40, "", 4096);
    nas.sit({series + "/1", 10, 12, 2500ms});
  }
  for (const std::string series : {"A", "B", "C", "D"})
    EXPECT_TRUE(starts_at_once(nas, {series + "/1", 21, 2, 2500ms})) << series;
}

TEST(Ranking, ABackupMovesNoPlace) {
  for (const Duration later : {Duration(20s), Duration(5h)}) {
    Simulation nas(sleepy());
    nas.shelf.add_series("A", 6, 40);
    nas.sit({"A/2", 5, 15});
    nas.pass(later);
    nas.copy({"A/1", "A/2", "A/3", "A/4", "A/5", "A/6"});
    EXPECT_TRUE(starts_at_once(nas, {"A/2", 19, 20})) << to_seconds(later);
  }
}

TEST(Ranking, ACopyOfTheOpenChapterDoesNotTakeItsReaderAlong) {
  Simulation nas(sleepy());
  nas.shelf.add_series("A", 2, 400, ".cbz", 100);
  nas.sit({"A/1.cbz", 30, 14});
  nas.pass(5s);
  nas.copy({"A/1.cbz"});
  EXPECT_TRUE(starts_at_once(nas, {"A/1.cbz", 43, 5}));
}

TEST(Ranking, ABackupAtAReadersPaceReplacesNoPlace) {
  Simulation nas(sleepy());
  for (char series = 'A'; series <= 'L'; ++series) nas.shelf.add_series({series}, 1, 30);
  nas.sit({"C/1", 0, 6, 10s});
  nas.pass(5h);
  for (char series = 'A'; series <= 'L'; ++series) nas.sit({std::string{series} + "/1", 0, 30, 600ms});
  EXPECT_TRUE(starts_at_once(nas, {"C/1", 5, 5}));
}

TEST(Ranking, NorDoesASlowOneThatReadsOnFromIt) {
  Simulation nas(sleepy(100));
  nas.shelf.add_series("A", 6, 200, ".mkv", 512);
  nas.sit({"A/1.mkv", 100, 100});
  night(nas);
  EXPECT_THAT(nas.held(), ElementsAre("A/2.mkv 0"));
  nas.sit({"A/2.mkv", 0, 1000, 100ms});
  EXPECT_TRUE(starts_at_once(nas, {"A/2.mkv", 0, 60}));
}

TEST(Ranking, AnImportMovesNoPlaceAndIsNotHeld) {
  for (const Duration later : {Duration(1min), Duration(1h)}) {
    Simulation nas(sleepy());
    nas.shelf.add_series("A", 40, 100, ".cbz", 200);
    nas.sit({"A/20.cbz", 60, 30});
    nas.pass(later);
    for (int book = 1; book <= 40; ++book) {
      nas.sit({"A/" + std::to_string(book) + ".cbz", 0, 4, 100ms});
      nas.sit({"A/" + std::to_string(book) + ".cbz", 97, 3, 100ms});
    }
    night(nas);
    EXPECT_THAT(nas.held(), testing::AllOf(Contains("A/20.cbz 89"), testing::SizeIs(testing::Le(4))));
  }
}

TEST(Ranking, ChecksumsOfWholeChaptersPushNoReaderOut) {
  Simulation nas(sleepy(60));
  nas.shelf.add_series("A", 2, 100, ".cbz");
  nas.sit({"A/1.cbz", 40, 20});
  for (const std::string series : {"B", "C", "D", "A"}) {
    nas.shelf.add_series(series, 1, 40, ".cbz");
    nas.pass(1h);
    nas.copy({series + "/1.cbz"});
  }
  night(nas);
  ASSERT_THAT(nas.held(), Contains("D/1.cbz 39")) << "they compete for the memory";
  EXPECT_LT(to_ms(longest(nas.sit({"A/1.cbz", 59, 30}))), 5);
}

TEST(Ranking, ShuffledMusicKeepsItsLastSongAndPushesNoFilmOut) {
  Simulation nas(sleepy(64));
  nas.shelf.add_series("Film", 1, 600, ".mkv", 512);
  nas.sit({"Film/1.mkv", 100, 60});
  for (int song = 0; song < 70; ++song) {
    const std::string album = "Album " + std::to_string(song);
    nas.shelf.add_series(album, 2, 100, ".mp3", 32);
    nas.sit({album + "/1.mp3", 0, song < 69 ? 100U : 50U});
  }
  EXPECT_TRUE(starts_at_once(nas, {"Album 69/1.mp3", 48, 20}));
  EXPECT_TRUE(starts_at_once(nas, {"Film/1.mkv", 160, 60}));
}

TEST(Ranking, OfManyArrivalsTheLastFewAreHeld) {
  Simulation nas(sleepy(1024));
  nas.shelf.add_series("A", 200, 100, ".mkv", 512);
  for (int episode = 1; episode <= 200; ++episode)
    nas.engine->arrived(path_of("A/" + std::to_string(episode) + ".mkv"));
  night(nas);
  EXPECT_THAT(nas.held(), testing::AllOf(Contains("A/200.mkv 0"), testing::SizeIs(testing::Le(12))));
}

TEST(Ranking, TheLikeliestGetTheDescriptors) {
  Simulation nas;
  nas.limits.deck_descriptors = 1;
  for (const std::string series : {"A", "B"}) {
    nas.shelf.add_series(series, 1, 100);
    nas.sit({series + "/1", 0, 15});
    nas.pass(10s);
  }
  EXPECT_THAT(nas.held(), ElementsAre("B/1 14"));
  EXPECT_THAT(problem_of(nas, "A/1"), Optional(HasSubstr("descriptors")));
}

TEST(Ranking, APlaceThatTakesMoreDescriptorsThanThereAreIsLeftOutForGood) {
  Simulation nas(sleepy());
  nas.limits.deck_descriptors = 2;
  nas.descriptors_for_a_hold = 3;
  nas.shelf.add_series("A", 1, 100);
  nas.sit({"A/1", 0, 15});
  night(nas);
  EXPECT_THAT(nas.held(), IsEmpty());
  EXPECT_LE(nas.plans, 3);
  EXPECT_THAT(problem_of(nas, "A/1"), Optional(HasSubstr("descriptors")));
}

TEST(Ranking, APlaceThatWasAddedStaysUntilItIsRead) {
  Simulation nas(sleepy());
  nas.shelf.add_series("A", 1, 100);
  nas.engine->deck.places.add({.chapter = path_of("A/1"), .position = {.page = 10, .began = 10}});
  nas.pass(40 * 24h);
  EXPECT_THAT(nas.held(), ElementsAre("A/1 10"));
  nas.sit({"A/1", 10, 40});
  night(nas);
  EXPECT_THAT(nas.held(), ElementsAre("A/1 49"));
}

TEST(Ranking, AnOldPlaceIsNotCalledShortOfRoom) {
  Simulation nas(sleepy(2048));
  nas.shelf.add_series("A", 1, 100, "", 2048);
  nas.sit({"A/1", 20, 40, 400ms});
  std::vector<std::string> problems;
  for (int day = 0; day < 25; ++day) {
    nas.pass(24h);
    nas.reboot();
    nas.pass(1min);
    problems.push_back(problem_of(nas, "A/1").value_or(""));
  }
  EXPECT_THAT(problems, testing::AllOf(Contains(HasSubstr("too unlikely")), testing::Not(Contains(HasSubstr("full")))));
}

}  // namespace
}  // namespace pagewarm::simulation
