#include <gmock/gmock.h>

#include "tests/month/household.h"

namespace pagewarm::month {
namespace {

TEST(Month, MostStartsThatCarryOnDoNotWaitThoughTheDeckIsSmall) {
  const Score score = live_through({.set = "a", .deck_mb = 256});
  EXPECT_GE(score.placed.share_at_once(), 0.8);
  EXPECT_EQ(score.wake_ups_caused, 0);
}

TEST(Month, RecordingsThatNothingWasTunedOnStartAtOnceWhereThereIsRoom) {
  const Score score = live_through({.set = "b", .deck_mb = 2048});
  EXPECT_GE(score.placed.share_at_once(), 0.9);
  EXPECT_EQ(score.wake_ups_caused, 0);
}

TEST(Month, WithoutADeckEveryStartWaits) {
  const Score score = live_through({.deck_mb = 0});
  EXPECT_GT(score.placed.all, 40);
  EXPECT_EQ(score.placed.waited, score.placed.all);
}

}  // namespace
}  // namespace pagewarm::month
