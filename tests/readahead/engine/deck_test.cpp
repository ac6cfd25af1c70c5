#include <fmt/core.h>

#include "tests/readahead/engine/nights.h"

// What is held for a place, and whether the next start waits.
namespace pagewarm::simulation {
namespace {

using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Le;
using testing::Optional;
using testing::StartsWith;

struct Evening {
  std::string name, extension, client;
  Simulation::Kernel kernel = Simulation::Kernel::tells_all;
};
class Evenings : public testing::TestWithParam<Evening> {};

TEST_P(Evenings, NoPageOfTheNextOneWaitsForTheDisks) {
  const auto& [name, extension, client, kernel] = GetParam();
  Simulation::Knobs knobs = sleepy();
  knobs.kernel = kernel;
  Simulation nas(knobs);
  nas.shelf.add_series("A", 3, 120, extension);
  nas.sit({"A/1" + extension, 0, 105, 1s, client});
  EXPECT_TRUE(starts_at_once(nas, {"A/1" + extension, 102, 100, 1s, client}));
  nas.pass(10s);
  EXPECT_THAT(nas.held(), ElementsAre(testing::MatchesRegex("A/2" + extension + " (7[89]|8[0-4])")));
  EXPECT_THAT(nas.totals(), testing::AllOf(testing::Field(&engine::Totals::starts, 1),
                                           testing::Field(&engine::Totals::starts_waited, 0),
                                           testing::Field(&engine::Totals::wake_ups_hidden, 1)));
  EXPECT_NEAR(to_seconds(nas.totals().saved), 8, 0.5);
}

INSTANTIATE_TEST_SUITE_P(, Evenings,
                         testing::Values(Evening{"Folder"}, Evening{"Archive", ".cbz"}, Evening{"Document", ".pdf"},
                                         Evening{"Film", ".mkv"}, Evening{"Served", ".cbz", "browser"},
                                         Evening{"NotTheOwner", ".cbz", "", Simulation::Kernel::shows_flags}),
                         [](const auto& each) { return each.param.name; });

std::optional<std::size_t> page_of_the_stream_in(Simulation& nas, const std::string& chapter) {
  for (const engine::Stream& stream : nas.engine->streams.all()) {
    if (stream.window.chapter->path.text() == chapter) return stream.window.page;
  }
  return std::nullopt;
}

TEST(Deck, WhatIsHeldOfTheNextChapterIsNotTakenForItsReader) {
  for (const std::string extension : {".mkv", ".cbz"}) {
    for (const Duration gap : {Duration{}, Duration(20s), Duration(3min), Duration(20min)}) {
      for (const std::vector<std::size_t>& added : {std::vector<std::size_t>{}, {0}, {20}, {150}}) {
        SCOPED_TRACE(fmt::format("{} after {} s, with {}", extension, to_seconds(gap), testing::PrintToString(added)));
        Simulation nas(sleepy(256));
        nas.shelf.add_series("A", 2, 300, extension, 512);
        const std::string next = "A/2" + extension;
        for (const std::size_t page : added)
          nas.engine->deck.places.add({.chapter = path_of(next), .position = {.page = page, .began = page}});
        nas.pass(5min);
        nas.sit({"A/1" + extension, 294, 6, 2s});
        nas.pass(gap);
        if (gap >= 3min) nas.nas.evict();

        const Simulation::Waits waits = nas.start({next, 0, 60});
        nas.pass(12500ms);
        EXPECT_THAT(page_of_the_stream_in(nas, next), Optional(12));
        nas.pass(1min);
        EXPECT_LT(longest(*waits), 5ms);
      }
    }
  }
}

TEST(Deck, FillingTheNextEpisodeDoesNotMoveSomeoneWhoIsInIt) {
  Simulation nas(sleepy(256));
  nas.shelf.add_series("A", 2, 300, ".mkv", 512);
  const Simulation::Waits waits = nas.start({"A/2.mkv", 150, 100});
  nas.pass(20s);
  nas.sit({"A/1.mkv", 294, 6, 2s});
  for (; waits->size() < 100; nas.pass(50ms)) {
    const std::size_t page = 149 + waits->size();
    ASSERT_THAT(page_of_the_stream_in(nas, "A/2.mkv"), Optional(testing::AllOf(Ge(page - 8), Le(page + 1))));
  }
  EXPECT_THAT(nas.held(), testing::Contains("A/2.mkv 0"));
}

TEST(Deck, AStartElsewhereIsCountedAsOneThatWaited) {
  for (const std::string extension : {"", ".cbz", ".mkv"}) {
    Simulation nas(sleepy());
    nas.shelf.add_series("A", 1, 400, extension);
    nas.sit({"A/1" + extension, 300, 20});
    EXPECT_FALSE(starts_at_once(nas, {"A/1" + extension, 100, 20}));
    EXPECT_EQ(nas.totals().starts_waited, 1) << extension;
    EXPECT_EQ(nas.totals().wake_ups_hidden, 0) << extension;
    EXPECT_EQ(nas.totals().saved, Duration{}) << extension;
  }
}

TEST(Deck, ThreePagesAreAPlace) {
  Simulation nas(sleepy());
  nas.shelf.add_series("A", 1, 100, ".cbz");
  nas.sit({"A/1.cbz", 30, 3, 8s});
  EXPECT_TRUE(starts_at_once(nas, {"A/1.cbz", 32, 4, 8s}));
  EXPECT_THAT(nas.held(), ElementsAre("A/1.cbz 35"));
}

TEST(Deck, HoldsTheHeadersThatSomeServicesWalk) {
  Simulation nas(sleepy());
  nas.shelf.add_series("A", 2, 120, ".cbz");
  nas.sit({"A/1.cbz", 50, 15});
  night(nas);
  EXPECT_LT(nas.walk_headers("A/1.cbz"), 10ms);
}

TEST(Deck, CountsWhatTwoPlacesShareOnce) {
  Simulation nas(sleepy());
  nas.shelf.add_series("A", 1, 200, ".mkv", 512);
  nas.engine->deck.places.list("server", {title(nas, "A/1.mkv", 100)});
  nas.pass(10s);
  const std::uint64_t one = nas.engine->deck.held_bytes();
  nas.engine->deck.places.list("server", {title(nas, "A/1.mkv", 100), title(nas, "A/1.mkv", 100, "two")});
  nas.pass(10s);
  EXPECT_THAT(nas.held(), ElementsAre("A/1.mkv 100", "A/1.mkv 100"));
  EXPECT_EQ(nas.engine->deck.held_bytes(), one);
}

TEST(Deck, IsFilledOnceAStuckHelperHasBeenReplaced) {
  Simulation nas(sleepy());
  nas.shelf.add_series("A", 1, 120, ".cbz");
  nas.helper_is_stuck = true;
  nas.sit({"A/1.cbz", 20, 15});
  nas.pass(12s);
  EXPECT_THAT(problem_of(nas, "A/1.cbz"), Optional(HasSubstr("no answer")));
  nas.helper_is_stuck = false;
  EXPECT_TRUE(starts_at_once(nas, {"A/1.cbz", 34, 50}));
}

TEST(Deck, IsFilledFromANewMountThoughTheOldOneStillHangs) {
  Simulation nas(sleepy());
  nas.shelf.add_series("A", 1, 120, ".cbz");
  nas.planning_hangs = true;
  nas.sit({"A/1.cbz", 20, 15});
  nas.pass(12s);
  nas.planning_hangs = false;
  nas.remount("/nas");
  EXPECT_TRUE(starts_at_once(nas, {"A/1.cbz", 34, 5}));
}

TEST(Deck, ComesBackAfterAReboot) {
  Simulation nas(sleepy());
  nas.shelf.add_series("A", 2, 60, ".cbz");
  nas.sit({"A/1.cbz", 20, 15});
  nas.reboot();
  EXPECT_TRUE(starts_at_once(nas, {"A/1.cbz", 34, 50}));
}

TEST(Deck, LearnsHowLongTheDisksTake) {
  Simulation nas({.nas = {.standby = 90s, .spin_up = 40s}});
  nas.shelf.add_series("A", 2, 200);
  nas.sit({"A/2"});
  night(nas);
  EXPECT_GT(nas.sit({"A/1", 0, 15})[0], 40s);
  EXPECT_TRUE(starts_at_once(nas, {"A/1", 14, 100}));
}

TEST(Deck, TheWakeUpsThatItHidesAreNotTakenForSlowReads) {
  Simulation nas(sleepy());
  nas.shelf.add_series("A", 1, 400, ".mkv", 256);
  nas.sit({"A/1.mkv", 0, 30});
  for (std::size_t page = 30; page < 100; page += 10) {
    night(nas);
    const Simulation::Waits waits = nas.start({"A/1.mkv", page, 10});
    for (; waits->size() < 10; nas.pass(10ms))
      ASSERT_LT(nas.engine->chapters.disks.of(path_of("A"))->slots.limit(engine::chunk_lane).typical(), 1s) << page;
  }
  EXPECT_EQ(nas.nas.wake_ups.size(), 7);
}

TEST(Deck, AServiceThatCopiesChaptersFindsItsOwnAndTheNextWhole) {
  Simulation nas(sleepy(256));
  for (const std::string series : {"A", "B"}) {
    nas.shelf.add_series(series, 9, 20, ".cbz");
    nas.copy({series + "/5.cbz", series + "/6.cbz", series + "/4.cbz"});
    nas.pass(2s);
  }
  night(nas);
  for (const char* chapter : {"A/5.cbz", "A/6.cbz", "A/7.cbz", "B/5.cbz", "B/7.cbz"})
    EXPECT_TRUE(nas.is_cached(chapter)) << chapter;
  EXPECT_FALSE(nas.is_cached("A/8.cbz", 5));
}

TEST(Deck, APlayerThatTakesSoundAtOnceMayStopAnywhereInIt) {
  Simulation nas(sleepy(256));
  nas.shelf.add_series("A", 3, 600, ".mp3", 32);
  nas.copy({"A/1.mp3"});
  EXPECT_TRUE(starts_at_once(nas, {"A/1.mp3", 400, 20}));
}

TEST(Deck, AnOpenThatReadsNothingMovesNoPlace) {
  Simulation nas(sleepy(256));
  nas.shelf.add_series("A", 1, 3600, ".m4b", 32);
  nas.sit({"A/1.m4b", 900, 40});
  nas.pass(5min);
  const engine::Place& place = nas.engine->deck.places.all().begin()->second->place;
  const engine::Position before = place.position;
  for (const auto event : {Simulation::Event::opened, Simulation::Event::closed}) {
    nas.raise(event, "A/1.m4b");
    nas.pass(10ms);
  }
  EXPECT_TRUE(place.position == before);
}

TEST(Deck, TimeForWhichASoundStaysOpenIsTimeThatItPlays) {
  Simulation nas(sleepy(256));
  nas.shelf.add_series("A", 1, 3600, ".m4b", 32);
  nas.raise(Simulation::Event::opened, "A/1.m4b");
  nas.pass(10ms);
  nas.sit({"A/1.m4b", 900, 250, 0s});
  nas.pass(50s);
  nas.raise(Simulation::Event::closed, "A/1.m4b");
  nas.pass(10ms);
  ASSERT_EQ(nas.engine->deck.places.all().size(), 1);
  EXPECT_NEAR(to_seconds(nas.engine->deck.places.all().begin()->second->place.position.took), 50, 2);
  EXPECT_TRUE(starts_at_once(nas, {"A/1.m4b", 950, 20}));
}

TEST(Deck, ABreakIsNotTimeThatAFilmPlays) {
  Simulation nas(sleepy(256));
  nas.shelf.add_series("A", 1, 1000, ".mkv", 512);
  nas.sit({"A/1.mkv", 100, 60});
  nas.pass(20min);
  nas.sit({"A/1.mkv", 159, 60});
  ASSERT_EQ(nas.engine->deck.places.all().size(), 1);
  EXPECT_THAT(to_seconds(nas.engine->deck.places.all().begin()->second->place.position.took),
              testing::AllOf(Ge(115), Le(120 + to_seconds(nas.policy.video_behind))));
}

TEST(Deck, AFilmThatIsSentWithOneCallIsFollowedThoughItsDiskHadToWake) {
  Simulation nas(sleepy());
  nas.reads_raise_events = false;
  nas.shelf.add_series("A", 1, 400, ".mkv", 512);
  EXPECT_FALSE(starts_at_once(nas, {"A/1.mkv", 100, 60}));
  EXPECT_TRUE(starts_at_once(nas, {"A/1.mkv", 158, 20}));
}

TEST(Deck, APlayerThatReadsInBurstsIsHeldWhereItPlaysAndNotWhereItReads) {
  Simulation nas(sleepy(256));
  nas.shelf.add_series("A", 1, 1000, ".mkv", 512);
  nas.sit({"A/1.mkv", 100, 120, 0s});
  for (std::size_t burst = 0; burst < 20; ++burst) {
    nas.pass(10s);
    nas.sit({"A/1.mkv", 220 + burst * 10, 10, 0s});
  }
  EXPECT_TRUE(starts_at_once(nas, {"A/1.mkv", 300, 60}));
}

/// As a player that has A/1.mkv open does, in one burst.
void read_slices(Simulation& nas, std::size_t first, std::size_t count) {
  Nas::Cursor cursor = nas.nas.open("A/1.mkv", false);
  nas.pass(nas.nas.read(cursor, {first << 19, count << 19}, nas.now()) - nas.now());
  nas.raise(Simulation::Event::read, "A/1.mkv");
}

void play_slices(Simulation& nas, std::size_t first, std::size_t count) {
  for (std::size_t slice = first; slice < first + count; slice += 2) {
    nas.pass(2s);
    read_slices(nas, slice, 2);
  }
}

TEST(Deck, ABufferThatIsFilledFromTheCacheBeforeTheFirstLookIsNoSeek) {
  Simulation nas({.nas = {.standby = 90s}});
  nas.shelf.add_series("A", 1, 1000, ".mkv", 512);
  nas.sit({"A/1.mkv", 0, 600});
  nas.pass(24h);
  nas.raise(Simulation::Event::opened, "A/1.mkv");
  read_slices(nas, 599, 100);
  play_slices(nas, 699, 100);
  nas.raise(Simulation::Event::closed, "A/1.mkv");
  EXPECT_TRUE(starts_at_once(nas, {"A/1.mkv", 699, 20}));
}

TEST(Deck, ASeekOverWhatIsCachedIsASeekThoughTheDeckWasFilledInThePauseBefore) {
  Simulation nas({.nas = {.standby = 90s}});
  nas.shelf.add_series("A", 1, 1000, ".mkv", 512);
  nas.raise(Simulation::Event::opened, "A/1.mkv");
  play_slices(nas, 0, 100);
  Nas::Cursor another_machines = nas.nas.open("A/1.mkv", false);
  std::ignore = nas.nas.read(another_machines, {100 << 19, 400 << 19}, nas.now());
  nas.pass(20s);
  ASSERT_THAT(nas.held(), ElementsAre(StartsWith("A/1.mkv")));
  play_slices(nas, 300, 100);
  nas.raise(Simulation::Event::closed, "A/1.mkv");
  EXPECT_TRUE(starts_at_once(nas, {"A/1.mkv", 398, 20}));
}

TEST(Deck, AFilmThatIsOpenAndNotReadWakesNoDiskWhateverIsCachedOfIt) {
  Simulation nas(sleepy(256));
  nas.shelf.add_series("A", 1, 400, ".mkv", 512);
  nas.shelf.add_series("B", 1, 400, ".mkv", 512);
  Nas::Cursor earlier = nas.nas.open("A/1.mkv", false);
  std::ignore = nas.nas.read(earlier, {0, 2 << 19}, nas.now());
  std::ignore = nas.nas.read(earlier, {200 << 19, 20 << 19}, nas.now());
  nas.pass(1h);
  nas.engine->deck.places.list("server", {title(nas, "B/1.mkv", 100)});
  const std::size_t wake_ups = nas.nas.wake_ups.size();
  nas.raise(Simulation::Event::opened, "A/1.mkv");
  nas.pass(5min);
  EXPECT_EQ(nas.nas.wake_ups.size(), wake_ups);
}

TEST(Deck, WorksBesideAServerThatSendsAFilmWithOneCall) {
  Simulation nas(sleepy());
  nas.reads_raise_events = false;
  nas.shelf.add_series("A", 1, 400, ".mkv", 512);
  const auto waits = nas.sit({"A/1.mkv", 100, 60});
  EXPECT_LT(to_ms(sum(std::span(waits).subspan(6))), 10);
  EXPECT_TRUE(starts_at_once(nas, {"A/1.mkv", 158, 100}));
  nas.pass(1min);
  EXPECT_THAT(nas.held(), ElementsAre(StartsWith("A/1.mkv 25")));
}

TEST(Deck, YesterdaysReadAheadOnASleepingDiskIsNotTakenForTodaysPlayer) {
  for (const bool reads_raise_events : {true, false}) {
    Simulation nas(sleepy(256));
    nas.reads_raise_events = reads_raise_events;
    nas.shelf.add_series("A", 1, 400, ".mkv", 512);
    nas.sit({"A/1.mkv", 0, 90});
    nas.pass(24h);
    ASSERT_TRUE(nas.is_cached("A/1.mkv", 125));
    const Simulation::Waits waits = nas.start({"A/1.mkv", 89, 90});
    nas.pass(5500ms);
    EXPECT_THAT(page_of_the_stream_in(nas, "A/1.mkv"), Optional(94));
    nas.pass(2min);
    EXPECT_LT(longest(*waits), 5ms);
  }
}

TEST(Deck, AFilmThatIsSentWithOneCallFromMemoryAloneIsHeldWhereItStops) {
  Simulation nas(sleepy(256));
  nas.reads_raise_events = false;
  nas.shelf.add_series("A", 1, 400, ".mkv", 256);
  nas.sit({"A/1.mkv", 0, 300});
  nas.pass(24h);
  ASSERT_TRUE(nas.is_cached("A/1.mkv", 380));
  nas.sit({"A/1.mkv", 299, 20});
  nas.pass(1min);
  EXPECT_THAT(nas.held(), ElementsAre(StartsWith("A/1.mkv 31")));
}

TEST(Deck, AViewerIsFollowedStraightIntoAnEpisodeThatIsSentWithOneCall) {
  Simulation nas(sleepy(256));
  nas.reads_raise_events = false;
  nas.shelf.add_series("A", 2, 200, ".mkv", 256);
  nas.sit({"A/1.mkv", 0, 200});
  nas.pass(40s);
  nas.sit({"A/2.mkv", 0, 12});
  EXPECT_THAT(page_of_the_stream_in(nas, "A/2.mkv"), Optional(Ge(10)));
}

TEST(Deck, AFilmThatCannotBePlayedCostsThatPlaceAndSaysSo) {
  Simulation nas(sleepy());
  for (const std::string series : {"A", "B"}) {
    nas.shelf.add_series(series, 1, 200, ".mkv", 512);
    nas.shelf.items.at("A/1.mkv").timeline.duration = 0;
    nas.sit({series + "/1.mkv", 50, 30});
  }
  night(nas);
  EXPECT_THAT(problem_of(nas, "A/1.mkv"), Optional(HasSubstr("cannot be played")));
  EXPECT_THAT(nas.held(), ElementsAre(StartsWith("B/1.mkv")));
}

TEST(Deck, AFilmThatCannotBePlayedIsSeldomTriedAgain) {
  Simulation nas(sleepy());
  nas.shelf.add_series("A", 1, 200, ".mkv", 512);
  nas.shelf.items.at("A/1.mkv").timeline.duration = 0;
  nas.engine->deck.places.add({.chapter = path_of("A/1.mkv")});
  for (int minute = 0; minute < 600; ++minute) {
    nas.engine->changed(path_of("B"));
    nas.pass(1min);
  }
  EXPECT_LE(nas.plans, 12);
}

TEST(Deck, AFileThatIsDeletedAfterPlayingIsLetGoAtOnce) {
  Simulation nas(sleepy());
  nas.shelf.add_series("A", 1, 200, ".mkv", 512);
  nas.sit({"A/1.mkv", 0, 20});
  ASSERT_GT(nas.open_files(), 0);
  nas.shelf.items.at("A/1.mkv").is_gone = true;
  nas.engine->changed(path_of("A/1.mkv"));
  nas.pass(1s);
  EXPECT_EQ(nas.open_files(), 0);
}

TEST(Deck, AChapterThatArrivesForAFinishedSeriesGoesOnIt) {
  Simulation nas(sleepy());
  nas.shelf.add_series("A", 1, 20, ".cbz");
  nas.sit({"A/1.cbz", 0, 20});
  night(nas);
  nas.shelf.add_series("A", 2, 20, ".cbz");
  nas.engine->changed(path_of("A/2.cbz"));
  EXPECT_TRUE(starts_at_once(nas, {"A/2.cbz", 0, 20}));
  nas.pass(10s);
  EXPECT_THAT(nas.held(), ElementsAre("A/2.cbz 19"));
}

TEST(Deck, APlaceOutlastsItsFile) {
  Simulation nas(sleepy());
  nas.shelf.add_series("A", 2, 40, ".cbz");
  nas.sit({"A/1.cbz", 0, 20});
  const auto set_gone = [&](const std::string& chapter, bool is_gone) {
    nas.shelf.items.at(chapter).is_gone = is_gone;
    nas.engine->changed(path_of(chapter));
    night(nas);
  };
  set_gone("A/1.cbz", true);
  EXPECT_THAT(nas.held(), ElementsAre("A/2.cbz 0"));
  EXPECT_FALSE(nas.is_cached("A/1.cbz", 19));
  set_gone("A/2.cbz", true);
  EXPECT_THAT(nas.held(), IsEmpty());
  EXPECT_THAT(problem_of(nas, "A/1.cbz"), Optional(HasSubstr("cannot be found")));
  set_gone("A/1.cbz", false);
  EXPECT_THAT(nas.held(), ElementsAre("A/1.cbz 19"));
}

TEST(Deck, APlaceFarPastTheEndIsTheLastPage) {
  Simulation nas(sleepy());
  nas.shelf.add_series("A", 1, 30, ".cbz");
  nas.engine->deck.places.add({.chapter = path_of("A/1.cbz"), .position = {.page = 5000, .began = 5000}});
  EXPECT_TRUE(starts_at_once(nas, {"A/1.cbz", 29, 1}));
}

TEST(Deck, AChangeElsewhereOpensNoPlacesFiles) {
  Simulation nas(sleepy());
  nas.shelf.add_series("A", 2, 100);
  nas.sit({"A/1", 0, 15});
  nas.pass(1min);
  const std::size_t plans = nas.plans;
  nas.engine->changed(path_of("B"));
  nas.engine->deck.changed({}, true);
  night(nas);
  EXPECT_EQ(nas.plans, plans);
}

TEST(Deck, GivesWayWhenMemoryIsShortAndComesBackWhenTheDisksAreAwake) {
  Simulation nas(sleepy());
  nas.shelf.add_series("A", 1, 100);
  nas.shelf.add_series("B", 1, 5);
  nas.sit({"A/1", 0, 15});
  nas.pass(5min);
  const engine::Limits limits = nas.limits;
  nas.engine->set_limits({.deck_bytes = 0, .has_deck = true});
  nas.pass(2s);
  nas.nas.evict();
  EXPECT_FALSE(nas.is_cached("A/1", 15));
  nas.engine->set_limits(limits);
  night(nas);
  EXPECT_THAT(problem_of(nas, "A/1"), Optional(HasSubstr("next awake")));
  nas.sit({"B/1", 0, 2});
  night(nas);
  EXPECT_EQ(problem_of(nas, "A/1"), std::nullopt);
}

TEST(Deck, ClaimsNothingWhereAHoldIsOfNoUse) {
  for (const auto& [type, way_out] : {std::pair("cifs", "cache=loose"), {"fuse.bindfs", "kernel_cache"}}) {
    Simulation nas({.nas = {.open_drops_cache = true}, .type = type});
    nas.shelf.add_series("A", 1, 100);
    nas.engine->deck.places.add({.chapter = path_of("A/1")});
    night(nas);
    EXPECT_THAT(nas.held(), IsEmpty());
    EXPECT_THAT(problem_of(nas, "A/1"), Optional(HasSubstr(way_out)));
  }
}

}  // namespace
}  // namespace pagewarm::simulation
