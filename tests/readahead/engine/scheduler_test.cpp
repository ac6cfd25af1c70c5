#include <gmock/gmock.h>

#include <random>

#include "tests/support/simulation/simulation.h"

// What is warmed, when, and at whose cost.
namespace pagewarm::simulation {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::uint64_t megabyte = 1 << 20;

TEST(Scheduler, HidesStallsFromSeveralQuickReaders) {
  for (const std::string client : {"", "browser"}) {
    Simulation nas({.nas = {.spindles = 2}});
    std::vector<Simulation::Waits> readers;
    for (const std::string series : {"A", "B", "C", "D"}) {
      nas.shelf.add_series(series, 3, 16);
      for (const char* file : {"/1/10.jpg", "/2/0.jpg", "/2/1.jpg", "/3/7.jpg"}) nas.nas.stalls[series + file] = 1500ms;
      readers.push_back(nas.start({series + "/1", 0, 48, 250ms, client.empty() ? "" : series}));
      nas.pass(100ms);
    }
    nas.pass(1min);
    for (const auto& waits : readers) EXPECT_LT(to_ms(sum(std::span(*waits).subspan(3))), 50) << client;
  }
}

TEST(Scheduler, ReadsManyFilesAtOnceOnlyWhereThatIsQuicker) {
  const auto limit_found = [](int spindles) {
    Simulation nas({.nas = {.seek = 100ms, .spindles = spindles, .mb_per_s = 1000}});
    nas.shelf.add_series("A", 10, 100, "", 16);
    nas.sit({"A/1", 0, 100, 200ms});
    return nas.engine->chapters.disks.all().begin()->second->slots.slots(engine::head_lane);
  };
  EXPECT_LE(limit_found(1), 3);
  EXPECT_GE(limit_found(64), 5);
}

TEST(Scheduler, StandsBackOnAFullLinkForAsLongAsSomeoneWaits) {
  const auto first_page = [](std::uint64_t budget_mb) {
    Simulation nas({.nas = {.mb_per_s = 2}, .budget_mb = budget_mb, .deck_mb = 0});
    nas.shelf.add_series("A", 3, 100);
    nas.shelf.add_series("B", 1, 3, "", 12'000);
    nas.sit({"A/1", 0, 20, 2s});
    return to_ms(nas.sit({"B/1"})[0]);
  };
  EXPECT_LE(first_page(1024), 1.1 * first_page(0));
}

TEST(Scheduler, ALateReaderGetsAShareOfAFullBudget) {
  Simulation nas({.nas = {.seek = 200ms}, .budget_mb = 48, .deck_mb = 0});
  for (const std::string series : {"A", "B", "C", "D"}) nas.shelf.add_series(series, 2, 150);
  for (const std::string series : {"A", "B", "C"}) nas.sit({series + "/1", 0, 12, 500ms});
  EXPECT_LE(nas.engine->fetcher.unread_bytes(), 48 * megabyte);
  const auto waits = nas.sit({"D/1", 0, 30, 700ms});
  EXPECT_LT(to_ms(sum(std::span(waits).subspan(1))), 10);
}

TEST(Scheduler, AFullWindowIsRefilledInBurstsThatKeepItsDiskAwake) {
  Simulation nas({.nas = {.standby = 10s}, .budget_mb = 64, .deck_mb = 0});
  nas.shelf.add_series("A", 1, 600, ".cbz");
  nas.sit({"A/1.cbz", 0, 100, 1s});
  const std::size_t wake_ups = nas.nas.wake_ups.size();
  int restful_turns = 0;
  for (std::size_t page = 100; page < 300; ++page) {
    const std::uint64_t before = nas.bytes_ahead();
    EXPECT_LT(nas.sit({"A/1.cbz", page, 1, 1s})[0], 5ms);
    restful_turns += nas.bytes_ahead() == before ? 1 : 0;
  }
  EXPECT_GT(restful_turns, 150);
  EXPECT_EQ(nas.nas.wake_ups.size(), wake_ups);
}

TEST(Scheduler, KeepsToItsRate) {
  Simulation nas({.bytes_per_second = 1e6});
  nas.shelf.add_series("A", 3, 100);
  const TimePoint began = nas.now();
  nas.sit({"A/1", 0, 30, 1s});
  const double rate = static_cast<double>(nas.bytes_ahead()) / to_seconds(nas.now() - began);
  EXPECT_THAT(rate, testing::AllOf(testing::Gt(0.8e6), testing::Lt(1.1e6)));
}

TEST(Scheduler, WhatIsEvictedIsWarmedAgainBeforeItsReaderComes) {
  for (const auto kernel : {Simulation::Kernel::tells_all, Simulation::Kernel::tells_nothing}) {
    Simulation nas({.nas = {.seek = 100ms}, .kernel = kernel, .deck_mb = 0});
    nas.shelf.add_series("A", 1, 200);
    nas.sit({"A/1", 0, 31, 2s});
    EXPECT_LE(nas.bytes_ahead(), (31 + nas.readers()[0]->window.ahead) * (608 << 10)) << "not knowing is no eviction";
    nas.nas.evict();
    const auto waits = nas.sit({"A/1", 31, 60, 2s});
    EXPECT_LT(to_ms(sum(std::span(waits).subspan(1))), 10);
  }
}

TEST(Scheduler, WarmedPagesOutliveReclaimUntilTheirReaderComesOrGoes) {
  for (const std::string extension : {"", ".cbz"}) {
    Simulation nas({.nas = {.seek = 100ms}, .deck_mb = 4});
    nas.shelf.add_series("A", 1, 200, extension);
    const std::string chapter = "A/1" + extension;
    const Simulation::Waits waits = nas.start({chapter, 0, 40, 2s});
    for (int turn = 0; turn < 39; ++turn) {
      nas.pass(2s);
      if (turn > 10) nas.nas.evict();
    }
    EXPECT_EQ(nas.readers().front()->window.page + 1, waits->size()) << extension;
    EXPECT_LT(nas.nas.fetched_in_vain, megabyte) << extension;
    EXPECT_TRUE(nas.is_cached(chapter, 55)) << extension;
    nas.pass(30min);
    nas.nas.evict();
    EXPECT_FALSE(nas.is_cached(chapter, 55)) << extension;
  }
}

TEST(Scheduler, StopsWhereWarmingDoesNotHelpAndClaimsNoHits) {
  for (const std::string extension : {"", ".cbz"}) {
    Simulation nas({.nas = {.seek = 150ms, .mb_per_s = 12, .open_drops_cache = true}, .type = "fuse.bindfs"});
    nas.shelf.add_series("A", 2, 50, extension, 1000);
    nas.sit({"A/1" + extension, 0, 10, 1500ms});
    const std::uint64_t before = nas.bytes_ahead();
    nas.sit({"A/1" + extension, 10, 30, 1500ms});
    EXPECT_EQ(nas.bytes_ahead(), before) << extension;
    EXPECT_LT(before, 24 * megabyte) << extension;
    EXPECT_EQ(nas.totals().hits, 0);
    EXPECT_THAT(nas.advice, ElementsAre(HasSubstr("kernel_cache")));
  }
}

TEST(Scheduler, DoesNotBlameAMountForEvictions) {
  Simulation nas({.nas = {.seek = 100ms}, .type = "fuse", .deck_mb = 0});
  nas.shelf.add_series("A", 1, 30);
  for (std::size_t page = 0; page < 20; ++page) {
    nas.sit({"A/1", page, 1, 30s});
    nas.nas.evict();
  }
  EXPECT_EQ(nas.totals().misses, 20);
  EXPECT_THAT(nas.advice, testing::IsEmpty());
}

TEST(Scheduler, StillHelpsOwnReadersWhereAnOpenDropsTheCache) {
  Simulation nas({.nas = {.seek = 150ms, .open_drops_cache = true}, .type = "fuse.bindfs"});
  nas.shelf.add_series("A", 2, 30);
  EXPECT_LT(to_ms(sum(nas.sit({"A/1", 0, 50, 1s, "browser"}))), 200);
}

TEST(Scheduler, LetsGoOfEveryFileWithinAMinuteAndThenRests) {
  Simulation nas({.type = "fuse.bindfs"});
  nas.shelf.add_series("A", 3, 20);
  nas.shelf.add_series("B", 3, 20, ".cbz");
  nas.start({"A/1", 0, 15});
  nas.sit({"B/1.cbz", 0, 15});
  EXPECT_GT(nas.open_files(), 10);
  nas.pass(58s);
  EXPECT_EQ(nas.open_files(), 0);
  const auto [operations, runs] = std::pair(nas.nas.operations, nas.engine_runs);
  nas.pass(10h);
  EXPECT_EQ(nas.nas.operations, operations);
  EXPECT_LT(nas.engine_runs - runs, 700);
}

TEST(Scheduler, WhateverPeopleDoItKeepsItsBoundsAndComesToRest) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    Simulation nas({.nas = {.spindles = 2},
                    .kernel = static_cast<Simulation::Kernel>(seed % 3),
                    .type = seed % 2 == 0 ? "nfs" : "fuse",
                    .budget_mb = 16,
                    .deck_mb = seed < 6 ? 0U : 8U});
    const std::array<std::string, 4> extensions{"", ".cbz", ".pdf", ".mkv"};
    for (const int kind : {0, 1, 2, 3}) nas.shelf.add_series(std::to_string(kind), 6, 25, extensions[kind], 200);
    for (int action = 0; action < 60; ++action) {
      const auto kind = random() % 4;
      const std::string chapter = std::to_string(kind) + '/' + std::to_string(1 + random() % 4) + extensions[kind];
      const auto choice = random() % 12;
      if (choice == 0) nas.nas.evict();
      if (choice == 1) nas.copy({chapter});
      if (choice == 2) nas.engine->changed(storage::Path::parse(chapter).value());
      if (choice == 3) nas.engine->accesses.announce({"announcer"}, storage::Path::parse(chapter).value());
      if (choice == 4) nas.remount("/nas");
      if (choice > 4)
        nas.start({chapter, random() % 25, 1 + random() % 25, 1ms * (random() % 600),
                   kind < 2 && choice > 8 ? std::to_string(choice) : ""});
      nas.pass(1ms * (random() % 3000));
      ASSERT_LE(nas.engine->fetcher.unread_bytes(), 16 * megabyte) << seed;
      ASSERT_LE(nas.engine->deck.held_bytes(), nas.knobs.deck_mb * megabyte) << seed;
    }
    nas.pass(1h);
    const std::size_t operations = nas.nas.operations;
    nas.pass(1h);
    EXPECT_EQ(nas.nas.operations, operations) << seed;
    EXPECT_EQ(nas.open_files(), 0) << seed;
    EXPECT_TRUE(nas.engine->streams.all().empty() && nas.engine->chapters.all().empty()) << seed;
    EXPECT_LE(nas.totals().wasted_bytes, nas.totals().warmed_bytes) << seed;
  }
}

}  // namespace
}  // namespace pagewarm::simulation
