#include "daemon/monitor/rate_limit.h"

#include <gtest/gtest.h>

namespace pagewarm::monitor {
namespace {

TEST(RateLimit, EachSenderHasABurstThatRefillsAtTheRate) {
  RateLimit limit({.per_second = 10, .burst = 50}, {.per_second = 100, .burst = 80});
  const TimePoint start(1h);
  limit.spend("ana", 50, start);
  EXPECT_EQ(limit.allowance("ana", start), 0U);
  EXPECT_EQ(limit.allowance("ben", start), 30U);
  EXPECT_EQ(limit.allowance("ana", start + 2s), 20U);
  EXPECT_EQ(limit.allowance("ana", start + 1h), 50U);
}

TEST(RateLimit, ACrowdDoesNotMakeItForgetTheBusiestSender) {
  RateLimit limit({.per_second = 10, .burst = 50}, {.per_second = 1000, .burst = 10'000});
  const TimePoint now(1h);
  limit.spend("ana", 50, now);
  for (std::size_t other = 0; other < 2 * RateLimit::max_senders; ++other) limit.spend(std::to_string(other), 1, now);
  EXPECT_EQ(limit.allowance("ana", now), 0U);
}

}  // namespace
}  // namespace pagewarm::monitor
