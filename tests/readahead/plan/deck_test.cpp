#include <gmock/gmock.h>

#include "tests/readahead/plan/simulation.h"

namespace pagewarm::plan {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const Simulation::Knobs sleepy{.spindles = 2, .standby = 10s, .budget_mb = 48, .deck_mb = 40};

std::vector<std::string> places_of(Simulation& nas) {
  std::vector<std::string> places;
  for (const Place& place : nas.engine.deck().all())
    places.push_back(place.window.chapter->path.text() + ':' + std::to_string(place.window.page));
  return places;
}

std::optional<std::string> problem_of(Simulation& nas, std::size_t place) {
  return nas.engine.deck().problem_of(*std::next(nas.engine.deck().all().begin(), static_cast<std::ptrdiff_t>(place)),
                                      "coming");
}

void night(Simulation& nas) {
  nas.pass(1min);
  const std::size_t operations = nas.operations;
  nas.evict();
  nas.pass(20h);
  EXPECT_EQ(nas.operations, operations);
}

struct Evening {
  std::string name, extension, client;
  Simulation::Kernel kernel = Simulation::Kernel::tells_all;
};
class Evenings : public testing::TestWithParam<Evening> {};

TEST_P(Evenings, NoPageOfTheNextOneWaitsForTheDisks) {
  const auto& [name, extension, client, kernel] = GetParam();
  Simulation::Knobs knobs = sleepy;
  knobs.kernel = kernel;
  Simulation nas(knobs);
  nas.add_series("A", 3, 120, extension);
  nas.sit({"A/1" + extension, 0, 105, 1s, client});
  const std::uint64_t hidden = nas.totals().wake_ups_hidden;
  night(nas);
  EXPECT_LT(to_ms(longest(nas.sit({"A/1" + extension, 102, 100, 1s, client}))), 5);
  EXPECT_GT(nas.totals().wake_ups_hidden, hidden);
  EXPECT_THAT(places_of(nas), ElementsAre(testing::StartsWith("A/2" + extension + ":8")));
}

INSTANTIATE_TEST_SUITE_P(, Evenings,
                         testing::Values(Evening{"Folder"}, Evening{"Archive", ".cbz"}, Evening{"Played", ".pdf"},
                                         Evening{"Served", ".cbz", "browser"},
                                         Evening{"NotTheOwner", ".cbz", "", Simulation::Kernel::shows_flags}),
                         [](const auto& each) { return each.param.name; });

TEST(Deck, HoldsTheHeadersThatSomeServicesWalk) {
  Simulation nas(sleepy);
  nas.add_series("A", 2, 120, ".cbz");
  nas.sit({"A/1.cbz", 50, 15});
  night(nas);
  EXPECT_LT(nas.walk_headers("A/1.cbz"), 10ms);
}

TEST(Deck, CountsAHeaderInAHeldPageOnce) {
  Simulation nas(sleepy);
  nas.add_series("A", 1, 16, ".cbz");
  nas.sit({"A/1.cbz", 0, 12});
  night(nas);
  ASSERT_THAT(places_of(nas), ElementsAre("A/1.cbz:11"));
  const Place& place = nas.engine.deck().all().front();
  const std::uint64_t left_of_the_first_three = 3 * ((600 << 10) - Chapter::header_bytes);
  EXPECT_EQ(nas.engine.deck().extent_of(place).held_bytes,
            place.window.chapter->shape->attributes.size - left_of_the_first_three);
}

TEST(Deck, IsFilledOnceAStuckHelperHasBeenReplaced) {
  Simulation nas(sleepy);
  nas.add_series("A", 1, 120, ".cbz");
  nas.knobs.helper_is_stuck = true;
  nas.sit({"A/1.cbz", 20, 15});
  nas.pass(6s);
  nas.knobs.helper_is_stuck = false;
  night(nas);
  EXPECT_EQ(problem_of(nas, 0), std::nullopt);
  EXPECT_LT(to_ms(longest(nas.sit({"A/1.cbz", 34, 50}))), 5);
}

TEST(Deck, ComesBackAfterAReboot) {
  Simulation before(sleepy), after(sleepy);
  for (Simulation* nas : {&before, &after}) nas->add_series("A", 2, 60, ".cbz");
  before.sit({"A/1.cbz", 20, 15});
  for (const SavedPlace& place : before.engine.deck().saved()) after.engine.deck().add(place);
  night(after);
  EXPECT_LT(to_ms(longest(after.sit({"A/1.cbz", 34, 50}))), 5);
}

TEST(Deck, LearnsHowLongTheDisksTake) {
  Simulation nas({.standby = 10s, .spin_up = 40s});
  nas.add_series("A", 2, 200);
  night(nas);
  EXPECT_GT(nas.sit({"A/1", 0, 15})[0], 40s);
  night(nas);
  EXPECT_LT(to_ms(longest(nas.sit({"A/1", 14, 100}))), 5);
}

TEST(Deck, EachPersonHasAPlaceAndTheLatestGetTheMemory) {
  Simulation nas(sleepy);
  nas.add_series("A", 5, 100);
  nas.add_series("B", 1, 100, ".cbz");
  nas.sit({"A/1", 10, 12, 5s});
  nas.sit({"A/4", 10, 12, 5s});
  nas.sit({"B/1.cbz", 10, 12, 5s});
  nas.pass(1h);
  nas.sit({"B/1.cbz", 70, 12, 5s});
  EXPECT_THAT(places_of(nas), ElementsAre("B/1.cbz:81", "B/1.cbz:21", "A/4:21", "A/1:21"));
  nas.pass(5s);
  EXPECT_EQ(problem_of(nas, 2), std::nullopt);
  EXPECT_THAT(problem_of(nas, 3), testing::Optional(testing::HasSubstr("--deck-mb")));
  nas.pass(31 * 24h);
  EXPECT_THAT(places_of(nas), IsEmpty());
}

TEST(Deck, ABackupMovesNoPlace) {
  for (const Duration later : {Duration(20s), Duration(5h)}) {
    Simulation nas(sleepy);
    nas.add_series("A", 6, 40);
    nas.sit({"A/2", 5, 15});
    nas.pass(later);
    nas.swallow({"A/1", "A/2", "A/3", "A/4", "A/5", "A/6"});
    nas.pass(1min);
    EXPECT_THAT(places_of(nas), ElementsAre("A/2:19"));
  }
}

TEST(Deck, AnImportMovesNoPlace) {
  for (const Duration later : {Duration(1min), Duration(1h)}) {
    Simulation nas(sleepy);
    nas.add_series("A", 4, 100, ".cbz", 200);
    nas.sit({"A/1.cbz", 60, 30});
    nas.pass(later);
    for (const char* book : {"A/2.cbz", "A/3.cbz", "A/4.cbz", "A/1.cbz"}) {
      nas.sit({book, 0, 4, 400ms});
      nas.sit({book, 97, 3, 400ms});
    }
    EXPECT_THAT(places_of(nas), ElementsAre("A/1.cbz:89"));
  }
}

TEST(Deck, ASittingOfAFewPagesMovesItsPlace) {
  Simulation nas(sleepy);
  nas.add_series("A", 1, 100, ".cbz");
  nas.sit({"A/1.cbz", 0, 20});
  night(nas);
  nas.sit({"A/1.cbz", 19, 4});
  EXPECT_THAT(places_of(nas), ElementsAre("A/1.cbz:22"));
}

TEST(Deck, ChecksumsOfWholeChaptersPushNoReaderOut) {
  Simulation nas(sleepy);
  nas.add_series("A", 2, 100, ".cbz");
  nas.sit({"A/1.cbz", 40, 20});
  for (const std::string series : {"B", "C", "D", "A"}) {
    nas.add_series(series, 1, 40, ".cbz");
    nas.pass(1h);
    nas.swallow({series + "/1.cbz"});
  }
  night(nas);
  EXPECT_LT(to_ms(longest(nas.sit({"A/1.cbz", 59, 30}))), 5);
}

TEST(Deck, NorDoesASlowBackupOfFilms) {
  Simulation nas({.spindles = 2, .standby = 10s, .budget_mb = 48, .deck_mb = 100});
  nas.add_series("A", 2, 100, ".cbz");
  nas.sit({"A/1.cbz", 40, 20});
  for (const std::string film : {"B", "C", "D"}) {
    nas.add_series(film, 1, 300, ".mkv", 512);
    nas.sit({film + "/1.mkv", 0, 300, 150ms});
  }
  night(nas);
  EXPECT_LT(to_ms(longest(nas.sit({"A/1.cbz", 59, 30}))), 5);
}

TEST(Deck, ThumbnailsOfTheNextChaptersMoveNoPlace) {
  Simulation nas(sleepy);
  nas.add_series("A", 3, 20);
  nas.sit({"A/1", 0, 20, 10s});
  nas.pass(1h);
  nas.sit({"A/2", 0, 40, 80ms});
  EXPECT_THAT(places_of(nas), ElementsAre("A/1:19"));
}

TEST(Deck, ASlowReaderIsFollowedInTheChapterAfterAChecksum) {
  Simulation nas({});
  nas.add_series("A", 3, 40, ".cbz");
  nas.swallow({"A/1.cbz"});
  nas.pass(20s);
  nas.sit({"A/2.cbz", 0, 14, 11s});
  EXPECT_THAT(places_of(nas), ElementsAre(testing::StartsWith("A/2.cbz:1")));
  EXPECT_LE(nas.totals().hits, 14);
}

TEST(Deck, IsFilledWhileABackupRuns) {
  Simulation nas({.spindles = 2, .mb_per_s = 8});
  nas.add_series("A", 1, 100, ".cbz");
  nas.add_series("B", 1, 200, ".pdf", 4096);
  const auto backup = nas.start({"B/1.pdf", 0, 200, 0s});
  nas.sit({"A/1.cbz", 0, 20});
  nas.pass(10s);
  ASSERT_LT(backup->size(), 200);
  ASSERT_THAT(places_of(nas), ElementsAre("A/1.cbz:19"));
  EXPECT_EQ(problem_of(nas, 0), std::nullopt);
}

TEST(Deck, TheLatestGetTheDescriptors) {
  Simulation nas({});
  Scheduler::Limits limits = nas.engine.scheduler().limits;
  limits.held_parts = 50;
  nas.engine.set_limits(limits);
  for (const std::string series : {"A", "B"}) {
    nas.add_series(series, 1, 100);
    nas.sit({series + "/1", 0, 15});
    nas.pass(10s);
  }
  EXPECT_EQ(problem_of(nas, 0), std::nullopt);
  EXPECT_THAT(problem_of(nas, 1), testing::Optional(testing::HasSubstr("ulimit")));
}

TEST(Deck, APlayerHasAPlaceAtAnyBitRate) {
  Simulation nas({});
  nas.add_series("A", 1, 2000, ".pdf", 32);
  nas.sit({"A/1.pdf", 0, 600, 90ms});
  EXPECT_THAT(places_of(nas), ElementsAre(testing::StartsWith("A/1.pdf:59")));
}

TEST(Deck, APlayerThatReadsInBurstsHasAPlaceOfTheRightSize) {
  Simulation nas({.mb_per_s = 8});
  nas.add_series("A", 1, 1000, ".mkv", 512);
  for (std::size_t burst = 0; burst < 20; ++burst) {
    const Duration waited = sum(nas.sit({"A/1.mkv", burst * 16, 16, 0s}));
    EXPECT_TRUE(burst < 2 || waited < 50ms) << burst;
    nas.pass(10s);
  }
  ASSERT_THAT(places_of(nas), ElementsAre(testing::StartsWith("A/1.mkv:3")));
  // 45 s behind and 25 s ahead are 56 MB.
  EXPECT_THAT(nas.engine.deck().extent_of(nas.engine.deck().all().front()).bytes >> 20,
              testing::AllOf(testing::Gt(44), testing::Lt(68)));
}

TEST(Deck, WorksBesideAServerThatSendsAFilmWithOneCall) {
  Simulation::Knobs knobs = sleepy;
  knobs.reads_raise_events = false;
  Simulation nas(knobs);
  nas.add_series("A", 1, 400, ".mkv", 512);
  const auto waits = nas.sit({"A/1.mkv", 100, 60});
  EXPECT_LT(to_ms(sum(std::span(waits).subspan(6))), 10);
  night(nas);
  EXPECT_LT(to_ms(longest(nas.sit({"A/1.mkv", 155, 100}))), 5);
  EXPECT_THAT(places_of(nas), ElementsAre(testing::StartsWith("A/1.mkv:25")));
}

TEST(Deck, AChapterThatArrivesForAFinishedSeriesGoesOnIt) {
  Simulation nas(sleepy);
  nas.add_series("A", 1, 20, ".cbz");
  nas.sit({"A/1.cbz", 0, 20});
  night(nas);
  nas.add_series("A", 2, 20, ".cbz");
  nas.engine.changed(storage::Path::parse("A/2.cbz").value());
  night(nas);
  EXPECT_LT(to_ms(longest(nas.sit({"A/2.cbz", 0, 20}))), 5);
  EXPECT_THAT(places_of(nas), ElementsAre("A/2.cbz:19"));
}

TEST(Deck, ADeletedChapterIsLetGo) {
  Simulation nas(sleepy);
  nas.add_series("A", 2, 20, ".cbz");
  nas.sit({"A/1.cbz", 0, 20});
  nas.remove_chapter("A/1.cbz");
  night(nas);
  EXPECT_THAT(places_of(nas), ElementsAre("A/2.cbz:0"));
  EXPECT_FALSE(nas.is_cached("A/1.cbz", 19));
  nas.remove_chapter("A/2.cbz");
  night(nas);
  EXPECT_THAT(places_of(nas), IsEmpty());
  EXPECT_FALSE(nas.is_cached("A/2.cbz", 0));
}

TEST(Deck, GivesWayWhenMemoryIsShortAndComesBackWhenTheDisksAreAwake) {
  Simulation nas(sleepy);
  nas.add_series("A", 1, 100);
  nas.add_series("B", 1, 5);
  nas.sit({"A/1", 0, 15});
  nas.pass(5min);
  Scheduler::Limits limits = nas.engine.scheduler().limits;
  nas.engine.set_limits({.deck_bytes = 0, .has_deck = true});
  nas.pass(2s);
  nas.evict();
  EXPECT_FALSE(nas.is_cached("A/1", 15));
  nas.engine.set_limits(limits);
  night(nas);
  EXPECT_THAT(problem_of(nas, 0), testing::Optional(testing::HasSubstr("next awake")));
  nas.sit({"B/1", 0, 2});
  night(nas);
  EXPECT_EQ(problem_of(nas, 0), std::nullopt);
}

TEST(Deck, HoldsNothingWhereThatWouldKeepFilesOpen) {
  Simulation nas({.type = "cifs"});
  nas.add_series("A", 1, 100);
  nas.sit({"A/1", 0, 15});
  night(nas);
  EXPECT_FALSE(nas.is_cached("A/1", 15));
  EXPECT_THAT(problem_of(nas, 0), testing::Optional(testing::HasSubstr("cache=loose")));
}

}  // namespace
}  // namespace pagewarm::plan
