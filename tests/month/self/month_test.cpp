#include <gmock/gmock.h>

#include "tests/month/household.h"

namespace pagewarm::month {
namespace {

class Months : public testing::TestWithParam<const char*> {};

TEST_P(Months, StartsThatCarryOnDoNotWaitAndNoDiskIsWokenForNothing) {
  const Score score = live_through({.set = GetParam()});
  EXPECT_GE(score.placed.share_at_once(), 0.8);
  EXPECT_EQ(score.wake_ups_caused, 0);
}

INSTANTIATE_TEST_SUITE_P(, Months, testing::Values("a", "b"));

TEST(Month, WithoutADeckEveryStartWaits) {
  const Score score = live_through({.deck_mb = 0});
  EXPECT_GT(score.placed.all, 40);
  EXPECT_EQ(score.placed.waited, score.placed.all);
}

}  // namespace
}  // namespace pagewarm::month
