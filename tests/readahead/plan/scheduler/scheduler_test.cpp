#include "readahead/plan/scheduler.h"

#include <gmock/gmock.h>

#include "tests/readahead/plan/scheduler/simulation.h"

namespace pagewarm::plan {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

constexpr ReaderId first_reader = 1, second_reader = 2;

TEST(Scheduler, WarmsFromThePageOnThenTheNextChapterThenALittleBehind) {
  Simulation nas{{.pages = 5}};
  nas.open(first_reader, "A/1", 3);
  nas.run_until_idle();
  EXPECT_THAT(nas.begun, ElementsAre("A/1/3", "A/1/4", "A/2/0", "A/2/1", "A/2/2", "A/2/3", "A/2/4", "A/1/2", "A/1/1"));
}

TEST(Scheduler, OpeningAnotherChapterDropsOnlyThatReadersQueue) {
  Simulation nas{{}};
  nas.open(first_reader, "A/1");
  nas.open(second_reader, "B/1");
  nas.run_for(100ms);
  nas.open(first_reader, "C/7");
  nas.run_until_idle();
  EXPECT_THAT(nas.fully_warmed(), UnorderedElementsAre("B/1", "B/2", "C/7", "C/8"));
  EXPECT_EQ(std::ranges::count(nas.batches, true, &Batch::replaced), 1);
  EXPECT_GT(nas.scheduler.ledger().totals().wasted_bytes, 0);
}

TEST(Scheduler, EachChapterIsOneBatch) {
  Simulation nas{{}};
  nas.open(first_reader, "A/1");
  nas.run_until_idle();
  ASSERT_EQ(nas.batches.size(), 2);
  for (const Batch& batch : nas.batches) {
    EXPECT_EQ(batch.pages, 16);
    EXPECT_EQ(batch.done, 16);
    EXPECT_EQ(batch.bytes, 16 * 600'000);
    EXPECT_FALSE(batch.replaced);
  }
}

TEST(Scheduler, ReachBoundsWhatIsWarmed) {
  for (const auto& [reach, pages] : {std::pair{Reach::none, 0}, {Reach::glance, 3}, {Reach::chapter, 16}}) {
    Simulation nas{{}};
    nas.open(first_reader, "A/1", 0, reach);
    nas.run_until_idle();
    EXPECT_EQ(nas.begun.size(), pages);
  }
}

TEST(Scheduler, ANewcomersFirstPagesGoBeforeAnotherReadersDistantOnes) {
  Simulation nas{{.pages = 100}};
  nas.open(first_reader, "A/1");
  nas.run_for(1s);
  nas.begun.clear();
  nas.open(second_reader, "B/1");
  nas.run_for(200ms);
  ASSERT_FALSE(nas.begun.empty());
  EXPECT_THAT(nas.begun, testing::Each(testing::StartsWith("B/1")));
}

TEST(Scheduler, AStalledFileHoldsUpNoOther) {
  Simulation nas{{.stalling = {"A/1/0", "A/1/1", "A/1/2", "A/1/3"}, .stall = 10s}};
  nas.open(first_reader, "A/1");
  nas.run_for(3s);
  EXPECT_THAT(nas.fully_warmed(), ElementsAre("A/2"));
  EXPECT_TRUE(nas.is_warm("A/1", 4));
}

TEST(Scheduler, AStalledFileThatIsDueIsFinishedInOneReadWithoutWaitingForAPlace) {
  Simulation nas{{.mb_per_s = 5, .stalling = {"A/1/1"}, .pages = 100}};
  std::vector<std::uint64_t> fills;
  nas.on_start = [&](const Read& read) {
    if (read.step == Step::fill && nas.name_of(read.page) == "A/1/1") fills.push_back(read.length);
  };
  nas.open(first_reader, "A/1");
  nas.run_until_idle();
  EXPECT_THAT(fills, ElementsAre(Scheduler::rush_bytes));
}

TEST(Scheduler, WhileEveryReadHangsFewAreStarted) {
  Simulation nas{{.seek = 1h}};
  nas.open(first_reader, "A/1");
  nas.run_for(1min);
  EXPECT_LE(nas.most_in_flight, 12);
}

TEST(Scheduler, LeavesTheStorageToAReaderWhoseScreenIsBlank) {
  Simulation nas{{.pages = 100}};
  nas.open(first_reader, "A/1");
  nas.run_for(300ms);
  int reads = 0;
  nas.on_start = [&](const Read&) { ++reads; };
  const Scheduler::Wait wait = nas.scheduler.wait_began(0, std::nullopt, nas.now);
  nas.run_for(150ms);
  EXPECT_EQ(reads, 0);
  nas.scheduler.wait_ended(wait);
  nas.run_for(50ms);
  EXPECT_GT(reads, 0);
}

TEST(Scheduler, StandsBackForLongerWhereBandwidthIsShort) {
  Simulation nas{{.mb_per_s = 3, .pages = 100}};
  nas.open(first_reader, "A/1");
  nas.run_for(3s);
  int fills = 0;
  nas.on_start = [&](const Read& read) { fills += read.step == Step::fill ? 1 : 0; };
  std::ignore = nas.scheduler.wait_began(0, std::nullopt, nas.now);
  nas.run_for(3 * Throttle::courtesy);
  EXPECT_EQ(fills, 0);
  nas.run_for(3 * Throttle::courtesy);
  EXPECT_GT(fills, 0);
}

TEST(Scheduler, GetsAheadOfManyReadersWhoAllBeginByMissing) {
  constexpr ReaderId readers = 8;
  Simulation nas{{.seek = 400ms, .spindles = 64, .mb_per_s = 100, .pages = 40}};
  std::size_t last_miss = 0;
  for (std::size_t page = 0; page < 40; ++page) {
    for (ReaderId reader = 0; reader < readers; ++reader) {
      const std::string chapter = std::to_string(reader) + "/1";
      if (!nas.is_warm(chapter, page)) {
        nas.wait_for(chapter, page);
        last_miss = page;
      }
      nas.turn(reader, chapter, page);
      nas.run_for(30ms);
    }
  }
  EXPECT_LT(last_miss, 24);
}

TEST(Scheduler, StaysNarrowWhereReadsQueueAndWidensWhereTheyDoNot) {
  Simulation disks{{.seek = 30ms, .spindles = 2, .pages = 90}};
  Simulation cloud{{.seek = 400ms, .spindles = 64, .mb_per_s = 100, .pages = 90}};
  for (Simulation* nas : {&disks, &cloud}) {
    nas->open(first_reader, "A/1");
    nas->run_until_idle();
  }
  EXPECT_LE(disks.scheduler.width(), 5);
  EXPECT_GE(cloud.scheduler.width(), 20);
}

TEST(Scheduler, AFixedWidthIsNeverExceeded) {
  Simulation nas{{.stalling = {"A/1/0", "A/1/1"}, .options = {.fixed_width = 2}}};
  nas.open(first_reader, "A/1");
  nas.run_until_idle();
  EXPECT_EQ(nas.most_in_flight, 2);
  EXPECT_THAT(nas.fully_warmed(), ElementsAre("A/1", "A/2"));
}

TEST(Scheduler, AHugeVolumeIsWarmedAsAWindowThatRereadsInBursts) {
  Simulation nas{{.pages = 1000, .page_bytes = 2'000'000, .one_file = true, .options = {.budget_bytes = 100'000'000}}};
  nas.open(first_reader, "A/1");
  nas.run_until_idle();
  EXPECT_LE(nas.bytes_read, 100'000'000);
  int turns_that_read = 0;
  for (std::size_t page = 0; page < 300; ++page) {
    ASSERT_TRUE(nas.turn(first_reader, "A/1", page)) << page;
    const std::uint64_t before = nas.bytes_read;
    nas.run_for(10s);
    turns_that_read += nas.bytes_read > before ? 1 : 0;
  }
  EXPECT_LE(turns_that_read, 20);
}

TEST(Scheduler, AnEvictedPageIsWarmedAgainAsItsReaderNearsAndTheBudgetShrinks) {
  Simulation nas{{}};
  nas.open(first_reader, "A/1");
  nas.run_for(1min);
  nas.evict("A/1", 6);
  std::uint64_t least_budget = nas.scheduler.budget_bytes();
  for (std::size_t page = 0; page < 8; ++page) {
    EXPECT_TRUE(nas.turn(first_reader, "A/1", page)) << page;
    nas.run_for(5s);
    least_budget = std::min(least_budget, nas.scheduler.budget_bytes());
  }
  EXPECT_LT(least_budget, Scheduler::Options{}.budget_bytes);
}

TEST(Scheduler, LooksTheNextPagesUpAgainOnceAtEachTurn) {
  Simulation nas{{.pages = 5}};
  nas.open(first_reader, "A/1");
  nas.run_for(1min);
  std::vector<std::string> looked_up;
  nas.on_start = [&](const Read& read) {
    if (read.step == Step::look) looked_up.push_back(nas.name_of(read.page));
  };
  nas.turn(first_reader, "A/1", 3);
  nas.run_for(1min);
  EXPECT_THAT(looked_up, UnorderedElementsAre("A/1/4", "A/2/0", "A/2/1"));
}

TEST(Scheduler, DoesNothingForAReaderWhoHasStopped) {
  Simulation nas{{}};
  nas.turn(first_reader, "A/1", 0);
  nas.run_until_idle();
  nas.on_start = [](const Read&) { ADD_FAILURE() << "a read was started"; };
  nas.run_for(3h);
}

TEST(Scheduler, FailedPagesAreTriedAgainOnlyWhenTheirReaderMoves) {
  Simulation nas{{}};
  nas.is_failing = true;
  nas.open(first_reader, "A/1");
  nas.run_until_idle();
  nas.is_failing = false;
  nas.run_for(1min);
  EXPECT_THAT(nas.begun, IsEmpty());
  nas.turn(first_reader, "A/1", 0);
  nas.run_until_idle();
  EXPECT_THAT(nas.fully_warmed(), ElementsAre("A/1", "A/2"));
}

TEST(Scheduler, ReadersWhoHaveGoneGiveUpTheBudget) {
  Simulation nas{{.options = {.budget_bytes = 12'000'000}}};
  for (const char* chapter : {"A/1", "B/1", "C/1", "D/1"}) {
    nas.open(chapter[0], chapter);
    nas.run_for(5min);
    EXPECT_TRUE(nas.is_warm(chapter, 8)) << chapter;
  }
}

TEST(Scheduler, CountsHitsAndMissesOnceAPage) {
  Simulation nas{{}};
  nas.turn(first_reader, "A/1", 0);
  nas.run_until_idle();
  for (const std::size_t page : {1, 2, 2, 1}) nas.turn(first_reader, "A/1", page);
  EXPECT_EQ(nas.scheduler.ledger().totals().hits, 2);
  EXPECT_EQ(nas.scheduler.ledger().totals().misses, 1);
}

}  // namespace
}  // namespace pagewarm::plan
