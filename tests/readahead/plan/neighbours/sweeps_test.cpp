#include <gmock/gmock.h>

#include "tests/readahead/plan/neighbours/traffic.h"

namespace pagewarm::plan {
namespace {

class Sweeps : public testing::TestWithParam<Traffic::Storage> {
 protected:
  /// Calls `touch(at, chapter)` for each chapter of a library, `gap` after the last one is done with.
  Duration sweep(Duration at, Duration gap, const auto& touch, int series = 12, int chapters = 6) {
    for (int each = 0; each < series * chapters; ++each) {
      at = touch(at, fmt::format("Series {}/Chapter {}", each / chapters, each % chapters + 1)) + gap;
    }
    return at - gap;
  }
  auto cover() {
    return [this](Duration at, const std::string& chapter) { return traffic.fetch(at, chapter, "1.jpg"); };
  }
  auto archive(int reads) {
    return [this, reads](Duration at, const std::string& chapter) {
      return traffic.fetch(at, chapter + ".cbz", "", reads);
    };
  }
  auto every_page() {
    return [this](Duration at, const std::string& chapter) {
      for (int page = 0; page < 20; ++page) at = traffic.fetch(at, chapter, Traffic::page_name(page * 7 % 20), 3);
      return at;
    };
  }
  void expect_left_alone() {
    traffic.play_all();
    EXPECT_LE(traffic.ever(Reach::glance), 6);
    EXPECT_LE(traffic.ever(Reach::onward), 5);
    EXPECT_EQ(std::ranges::count(traffic.sweeps, false, &Sweep::continued), 1);
  }

  Traffic traffic{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(OnEachStorage, Sweeps, testing::Values(fast_disk, busy_nas, distant_nas));

TEST_P(Sweeps, AScanOfCoversIsNotChasedAndIsTimed) {
  const Duration end = sweep(0s, 1ms, cover());
  expect_left_alone();
  EXPECT_THAT(traffic.readers, testing::IsEmpty());
  EXPECT_LE(traffic.begun, 6);
  ASSERT_EQ(traffic.sweeps.size(), 1);
  EXPECT_EQ(traffic.sweeps[0].began, TimePoint(GetParam().open + GetParam().seek));
  EXPECT_EQ(traffic.sweeps[0].ended, TimePoint(end));
}

TEST_P(Sweeps, GrepReadsEveryPage) {
  sweep(0s, 1ms, every_page());
  expect_left_alone();
}

TEST_P(Sweeps, ABackupStreamsEveryArchive) {
  sweep(0s, 1ms, archive(400));
  expect_left_alone();
}

TEST_P(Sweeps, ABackupThatStallsInEachArchiveIsStillOne) {
  sweep(0s, 1ms, [&](Duration at, const std::string& chapter) {
    at = traffic.fetch(at, chapter + ".cbz");
    for (int read = 1; read < 1000; ++read) traffic.read_on(at += read % 100 == 0 ? 300ms : 20ms, chapter + ".cbz");
    return at;
  });
  expect_left_alone();
}

TEST_P(Sweeps, AThumbnailRunPausesAfterEachArchive) {
  sweep(0s, 3s, archive(3));
  expect_left_alone();
}

TEST_P(Sweeps, AScanOpensEachArchiveThreeTimesWithPauses) {
  sweep(0s, 200ms, [&](Duration at, const std::string& chapter) {
    return archive(3)(archive(3)(archive(3)(at, chapter) + 200ms, chapter) + 200ms, chapter);
  });
  expect_left_alone();
}

TEST_P(Sweeps, AScanMakesThreePasses) {
  sweep(sweep(sweep(0s, 1ms, archive(3)), 1ms, archive(3)), 1ms, archive(50));
  expect_left_alone();
}

TEST_P(Sweeps, FourThreadsScanSideBySide) {
  for (int thread = 0; thread < 4; ++thread) {
    sweep(thread * 3ms, 1ms, [&](Duration at, const std::string& chapter) {
      return archive(3)(at, fmt::format("Shelf {}/{}", thread, chapter));
    });
  }
  expect_left_alone();
}

TEST_P(Sweeps, AReaderWhoStartsDuringOneIsFollowed) {
  sweep(0s, 20ms, cover(), 300);
  traffic.turn_pages(5s, "Mine/1", 20, 1s);
  traffic.turn_pages(5s, "Yours/1.cbz", 20, 1s);
  traffic.play_until(14s);
  EXPECT_THAT(traffic.reading(), testing::ElementsAre("Mine/1", "Yours/1.cbz"));
}

TEST_P(Sweeps, AReaderWhoMovesOnDuringOneLeavesNoSecondReaderBehind) {
  sweep(0s, 20ms, cover(), 300);
  traffic.turn_pages(traffic.turn_pages(5s, "Mine/1", 8, 1s), "Mine/2", 8, 1s);
  traffic.play_until(25s);
  EXPECT_THAT(traffic.reading(), testing::ElementsAre("Mine/2"));
}

TEST_P(Sweeps, KavitaIsFollowedWhenItStartsDuringOneAndWhenItMovesOn) {
  sweep(0s, 100ms, archive(3), 10, 100);
  traffic.extract(traffic.extract(15s, "Mine/5.cbz"), "Mine/4.cbz");
  traffic.extract(60s, "Mine/6.cbz");
  traffic.play_until(20s);
  EXPECT_THAT(traffic.reading(), testing::ElementsAre("Mine/5.cbz"));
  traffic.play_until(62s);
  EXPECT_THAT(traffic.reading(), testing::ElementsAre("Mine/6.cbz"));
}

TEST_P(Sweeps, OneThatPassesThroughAReadersSeriesDoesNotInheritTheirTrust) {
  sweep(traffic.turn_pages(0s, "Series 0/Chapter 1", 10, 1s), 1ms, every_page(), 1, 60);
  traffic.play_all();
  EXPECT_LE(traffic.ever(Reach::glance), 8);
}

TEST_P(Sweeps, ABookOpenedAfterAGridOfCoversIsFollowed) {
  traffic.extract(sweep(0s, 1ms, cover(), 30, 1) + 2s, "Mine/1.cbz");
  traffic.play_all();
  EXPECT_THAT(traffic.reading(), testing::ElementsAre("Mine/1.cbz"));
}

TEST_P(Sweeps, NobodyWaitsForItsFiles) {
  sweep(0s, 100ms, cover());
  traffic.turn_pages(0s, "Mine/1", 20, 400ms);
  traffic.play_until(5s);
  EXPECT_FALSE(traffic.neighbours.may_be_awaited("Series 11/Chapter 6"));
  EXPECT_TRUE(traffic.neighbours.may_be_awaited("Mine/1"));
}

TEST(Sweep, OfFoldersAloneIsOneAndBrowsingIsNot) {
  Traffic traffic{busy_nas};
  for (int folder = 0; folder < 100; ++folder) traffic.list(folder * 5s, fmt::format("Browsed {}", folder));
  traffic.play_all();
  EXPECT_THAT(traffic.sweeps, testing::IsEmpty());
  for (int folder = 0; folder < 100; ++folder) traffic.list(10min + folder * 20ms, fmt::format("Scanned {}", folder));
  traffic.play_all();
  EXPECT_EQ(traffic.sweeps.size(), 1);
}

TEST(Sweep, ThatLastsIsReportedEveryMinuteAndForgetsNoReader) {
  Traffic traffic{fast_disk};
  traffic.extract(0s, "Mine/1.cbz");
  for (int each = 0; each < 10'000; ++each) traffic.fetch(20s + each * 15ms, fmt::format("{}/{}.cbz", each / 9, each));
  traffic.extract(165s, "Mine/2.cbz");
  traffic.play_all();
  EXPECT_EQ(traffic.sweeps.size(), 3);
  EXPECT_EQ(traffic.readers.at(1).chapter, "Mine/2.cbz");
}

}  // namespace
}  // namespace pagewarm::plan
