#include <gmock/gmock.h>

#include "tests/support/simulation/simulation.h"

// What is remembered, what is held, and whether the next start waits.
namespace pagewarm::simulation {
namespace {

using engine::Places;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Optional;
using testing::StartsWith;

Simulation::Knobs sleepy(std::uint64_t deck_mb = 40) {
  return {.nas = {.spindles = 2, .standby = 90s}, .budget_mb = 48, .deck_mb = deck_mb};
}

/// Of the likeliest place in that chapter.
std::optional<std::string> problem_of(Simulation& nas, const std::string& chapter) {
  for (const engine::EntryPtr& entry : nas.engine->deck.ranked()) {
    if (entry->chapter().text() == chapter) return nas.engine->deck.problem_of(*entry, "coming");
  }
  return "it is not ranked";
}

void night(Simulation& nas) {
  nas.pass(2min);
  const std::size_t operations = nas.nas.operations;
  nas.nas.evict();
  nas.pass(20h);
  EXPECT_EQ(nas.nas.operations, operations);
}

/// On sleeping disks.
bool starts_at_once(Simulation& nas, const Simulation::Sitting& sitting) {
  night(nas);
  return longest(nas.sit(sitting)) < 5ms;
}

Places::Listed title(const Simulation& nas, const std::string& chapter, double seconds,
                     const std::string& viewer = "one") {
  return {{.chapter = path_of(chapter),
           .position = {.seconds = seconds},
           .source = "server",
           .reason = seconds > 0 ? engine::Reason::resume : engine::Reason::next,
           .viewer = viewer,
           .when = nas.now()}};
}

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

TEST(Deck, EveryStopIsRememberedAndTheLatestAreHeld) {
  Simulation nas(sleepy(16));
  nas.shelf.add_series("A", 5, 100);
  nas.shelf.add_series("B", 1, 100, ".cbz");
  for (const auto& [chapter, first] : {std::pair("A/1", 10), {"A/4", 10}, {"B/1.cbz", 10}, {"B/1.cbz", 70}}) {
    nas.sit({chapter, static_cast<std::size_t>(first), 12, 5s});
    nas.pass(1h);
  }
  EXPECT_THAT(nas.held(), ElementsAre("A/4 21", "B/1.cbz 21", "B/1.cbz 81"));
  EXPECT_THAT(problem_of(nas, "A/1"), Optional(HasSubstr("--deck-mb")));
  nas.pass(31 * 24h);
  EXPECT_THAT(nas.engine->deck.places.all(), IsEmpty());
}

TEST(Deck, WhatIsCutIsNeverTheStopItself) {
  Simulation nas(sleepy(160));
  for (const std::string series : {"A", "B", "C", "D"}) {
    nas.shelf.add_series(series, 1, 40, "", 4096);
    nas.sit({series + "/1", 10, 12, 2500ms});
  }
  for (const std::string series : {"A", "B", "C", "D"})
    EXPECT_TRUE(starts_at_once(nas, {series + "/1", 21, 2, 2500ms})) << series;
}

TEST(Deck, ABackupMovesNoPlace) {
  for (const Duration later : {Duration(20s), Duration(5h)}) {
    Simulation nas(sleepy());
    nas.shelf.add_series("A", 6, 40);
    nas.sit({"A/2", 5, 15});
    nas.pass(later);
    nas.copy({"A/1", "A/2", "A/3", "A/4", "A/5", "A/6"});
    EXPECT_TRUE(starts_at_once(nas, {"A/2", 19, 20})) << to_seconds(later);
  }
}

TEST(Deck, NorDoesASlowOneThatReadsOnFromIt) {
  Simulation nas(sleepy(100));
  nas.shelf.add_series("A", 6, 200, ".mkv", 512);
  nas.sit({"A/1.mkv", 100, 100});
  night(nas);
  EXPECT_THAT(nas.held(), ElementsAre("A/2.mkv 0"));
  nas.sit({"A/2.mkv", 0, 1000, 100ms});
  EXPECT_TRUE(starts_at_once(nas, {"A/2.mkv", 0, 60}));
}

TEST(Deck, AnImportMovesNoPlaceAndIsNotHeld) {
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

TEST(Deck, ChecksumsOfWholeChaptersPushNoReaderOut) {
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

TEST(Deck, ShuffledMusicKeepsItsLastSongAndPushesNoFilmOut) {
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

TEST(Deck, OfManyArrivalsTheLastFewAreHeld) {
  Simulation nas(sleepy(1024));
  nas.shelf.add_series("A", 200, 100, ".mkv", 512);
  for (int episode = 1; episode <= 200; ++episode)
    nas.engine->arrived(path_of("A/" + std::to_string(episode) + ".mkv"));
  night(nas);
  EXPECT_THAT(nas.held(), testing::AllOf(Contains("A/200.mkv 0"), testing::SizeIs(testing::Le(12))));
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

TEST(Deck, TheLikeliestGetTheDescriptors) {
  Simulation nas;
  nas.limits.deck_descriptors = 1;
  for (const std::string series : {"A", "B"}) {
    nas.shelf.add_series(series, 1, 100);
    nas.sit({series + "/1", 0, 15});
    nas.pass(10s);
  }
  EXPECT_THAT(nas.held(), ElementsAre("B/1 14"));
  EXPECT_THAT(problem_of(nas, "A/1"), Optional(HasSubstr("ulimit")));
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

TEST(Servers, TheirWordReplacesWhatWasReadAndGoesWithTheirList) {
  Simulation nas(sleepy(64));
  nas.shelf.add_series("A", 2, 600, ".mkv", 512);
  nas.sit({"A/1.mkv", 100, 30});
  nas.pass(10s);
  nas.engine->deck.places.list("server", {title(nas, "A/1.mkv", 400)});
  night(nas);
  EXPECT_THAT(nas.held(), ElementsAre("A/1.mkv 400"));
  EXPECT_TRUE(nas.is_cached("A/1.mkv", 10)) << "a browser asks for the start first";
  EXPECT_LT(to_ms(longest(nas.sit({"A/1.mkv", 400, 60}))), 5);
  nas.engine->deck.places.list("server", {});
  night(nas);
  EXPECT_THAT(nas.held(), IsEmpty());
}

TEST(Servers, AChangeWaitsForItsOwnDiskUnlessAPlaybackHasJustStopped) {
  Simulation nas(sleepy(256));
  nas.shelf.disks = {{"A", "/disk1"}, {"B", "/disk2"}, {"C", "/disk3"}};
  for (const std::string series : {"A", "B", "C"}) {
    nas.shelf.add_series(series, 2, 300, ".mkv", 512);
    nas.sit({series + "/2.mkv"});
  }
  night(nas);
  std::vector titles{title(nas, "A/1.mkv", 0), title(nas, "B/1.mkv", 0)};
  nas.engine->deck.places.list("server", titles);
  night(nas);
  EXPECT_THAT(problem_of(nas, "A/1.mkv"), Optional(HasSubstr("next awake")));

  nas.sit({"A/2.mkv"});
  night(nas);
  EXPECT_THAT(nas.held(), ElementsAre("A/1.mkv 0"));
  EXPECT_EQ(nas.totals().wake_ups_caused, 0);

  titles.push_back(title(nas, "C/1.mkv", 100));
  titles.back().has_just_stopped = true;
  nas.engine->deck.places.list("server", titles);
  night(nas);
  EXPECT_THAT(nas.held(), ElementsAre("A/1.mkv 0", "C/1.mkv 100"));
  EXPECT_EQ(nas.totals().wake_ups_caused, 1);
}

TEST(Servers, OnePersonsLongListLeavesRoomForAnothersFirst) {
  Simulation nas(sleepy(100));
  nas.shelf.add_series("A", 30, 300, ".mkv", 512);
  std::vector titles{title(nas, "A/30.mkv", 100, "two")};
  for (int episode = 1; episode < 30; ++episode) {
    nas.pass(1s);
    titles.push_back(title(nas, "A/" + std::to_string(episode) + ".mkv", 100));
  }
  nas.engine->deck.places.list("server", titles);
  night(nas);
  EXPECT_THAT(nas.held(),
              testing::AllOf(Contains("A/30.mkv 100"), Contains("A/29.mkv 100"), Not(Contains("A/1.mkv 100"))));
}

TEST(Unions, TheNextEpisodesDiskIsWokenInTimeAndNoOther) {
  Simulation nas(sleepy(256));
  nas.shelf.disks = {{"A/1", "/disk1"}, {"A/2", "/disk2"}, {"A/3", "/disk3"}};
  nas.shelf.add_series("A", 3, 300, ".mkv", 512);
  for (const char* episode : {"A/1.mkv", "A/2.mkv", "A/3.mkv"}) nas.sit({episode});
  night(nas);
  const auto waits = nas.sit({"A/1.mkv", 200, 160});
  EXPECT_LT(to_ms(longest(std::span(waits).subspan(10))), 5);
  night(nas);
  EXPECT_EQ(std::ranges::count(nas.nas.wake_ups, "/disk2", &Nas::WakeUp::disk), 1);
  EXPECT_EQ(std::ranges::count(nas.nas.wake_ups, "/disk3", &Nas::WakeUp::disk), 0);
}

}  // namespace
}  // namespace pagewarm::simulation
