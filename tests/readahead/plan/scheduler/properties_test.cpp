#include <gtest/gtest.h>

#include <random>

#include "tests/readahead/plan/scheduler/simulation.h"

namespace pagewarm::plan {
namespace {

/// Readers who turn, jump, change chapter and leave at random, on storage drawn at random.
class RandomReading : public testing::TestWithParam<int> {
 protected:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  Simulation::Setup random_setup() {
    return {.seek = 1ms * (1 + below(300)),
            .spindles = 1 + below(8),
            .mb_per_s = static_cast<double>(5 + below(100)),
            .stalling = {"A/1/3", "B/2/0", "C/1/7"},
            .pages = pages,
            .page_bytes = 10'000 + below(1'000'000),
            .one_file = below(2) == 0,
            .options = {.budget_bytes = (12 + below(30)) << 20}};
  }

  void wander(Simulation& nas) {
    const ReaderId reader = below(places_.size());
    auto& [chapter, page] = places_[reader];
    const std::size_t dice = below(20);
    if (dice == 0) return nas.scheduler.left(reader);
    if (dice == 1) chapter = std::string(1, static_cast<char>('A' + below(3))) + "/" + std::to_string(1 + below(3));
    page = dice == 2 ? below(pages) : (page + 1) % pages;
    nas.is_failing = dice == 3;
    if (dice == 4) nas.evict(chapter, below(pages));
    nas.turn(reader, chapter, page);
  }

  static constexpr std::size_t pages = 24;
  std::mt19937 random_{static_cast<unsigned>(GetParam())};
  std::vector<std::pair<std::string, std::size_t>> places_{{"A/1", 0}, {"A/1", 5}, {"B/1", 0}, {"C/1", 0}};
};

TEST_P(RandomReading, KeepsToTheBudgetReadsNoPageTwiceAtOnceAndStarvesNobody) {
  const Simulation::Setup setup = random_setup();
  Simulation nas{setup};
  nas.on_start = [&](const Read& read) {
    EXPECT_FALSE(nas.busy.contains(read.page)) << nas.name_of(read.page);
    EXPECT_LE(nas.scheduler.ledger().totals().unread_bytes, setup.options.budget_bytes);
  };
  for (int step = 0; step < 120; ++step) {
    wander(nas);
    nas.run_for(1ms * below(500));
  }

  nas.is_failing = false;
  nas.run_for(10s);
  for (ReaderId reader = 0; reader < places_.size(); ++reader) nas.open(reader, std::to_string(reader) + "/1");
  nas.run_until_idle();
  for (ReaderId reader = 0; reader < places_.size(); ++reader) {
    EXPECT_TRUE(nas.is_warm(std::to_string(reader) + "/1", 0)) << reader;
    nas.scheduler.left(reader);
  }

  nas.run_until_idle();
  EXPECT_TRUE(nas.scheduler.ledger().chapters().empty());
  EXPECT_EQ(nas.scheduler.ledger().totals().unread_bytes, 0);
  EXPECT_EQ(nas.scheduler.ledger().totals().kept_files, 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomReading, testing::Range(0, 12));

}  // namespace
}  // namespace pagewarm::plan
