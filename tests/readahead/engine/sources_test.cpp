#include "tests/readahead/engine/nights.h"

// Places that media servers name, and places on the disks of a union.
namespace pagewarm::simulation {
namespace {

using engine::Places;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Optional;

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

TEST(Servers, AResumeSoonAfterARemuxWakesTheDiskInTime) {
  Simulation nas(sleepy(64));
  nas.shelf.add_series("A", 1, 600, ".mkv", 512);
  nas.copy({"A/1.mkv"});
  nas.engine->deck.places.list("server", {title(nas, "A/1.mkv", 300)});
  nas.pass(3min);
  nas.nas.evict();
  EXPECT_LT(to_ms(longest(nas.sit({"A/1.mkv", 300, 90}))), 5);
}

TEST(Servers, RoomThatIsLeftHoldsWhatARemuxReadsBeforeItSeeks) {
  for (const auto& [deck_mb, is_held] : {std::pair(1024, true), {64, false}}) {
    Simulation nas(sleepy(deck_mb));
    nas.shelf.add_series("A", 1, 600, ".mkv", 512);
    nas.engine->deck.places.list("server", {title(nas, "A/1.mkv", 500)});
    night(nas);
    EXPECT_THAT(nas.held(), ElementsAre("A/1.mkv 500"));
    EXPECT_EQ(nas.is_cached("A/1.mkv", 200), is_held);
  }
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

TEST(Servers, AStopForWhichThereWasNoRoomWakesNoDiskLater) {
  Simulation nas(sleepy(0));
  nas.shelf.add_series("A", 1, 300, ".mkv", 512);
  nas.engine->set_limits({.deck_bytes = 0, .has_deck = true});
  Places::Listed stopped = title(nas, "A/1.mkv", 100);
  stopped.has_just_stopped = true;
  nas.engine->deck.places.list("server", {stopped});
  night(nas);
  nas.engine->set_limits({.deck_bytes = 256 << 20, .has_deck = true});
  night(nas);
  EXPECT_THAT(problem_of(nas, "A/1.mkv"), Optional(HasSubstr("next awake")));
}

TEST(Servers, OneThatCopiesAChapterHasAllOfItHeld) {
  Simulation nas(sleepy(256));
  nas.shelf.add_series("A", 1, 100, ".cbz");
  Places::Listed listed{
      {.chapter = path_of("A/1.cbz"), .position = {.page = 40}, .source = "server", .is_outrun = true}};
  nas.engine->deck.places.list("server", {listed});
  night(nas);
  EXPECT_THAT(nas.held(), ElementsAre("A/1.cbz 40"));
  EXPECT_TRUE(nas.is_cached("A/1.cbz", 20) && nas.is_cached("A/1.cbz", 90));
}

TEST(Servers, MoreTitlesThanAreRememberedStillGetTheirBestHeld) {
  Simulation nas(sleepy(64));
  nas.shelf.add_series("A", 1, 300, ".mkv", 512);
  std::vector<Places::Listed> titles;
  while (titles.size() <= Places::max) titles.push_back(title(nas, "A/1.mkv", 100, std::to_string(titles.size())));
  nas.engine->deck.places.list("server", titles);
  nas.pass(10s);
  EXPECT_THAT(nas.held(), Contains("A/1.mkv 100"));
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
