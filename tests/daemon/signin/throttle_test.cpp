#include "daemon/signin/throttle.h"

#include <gmock/gmock.h>

namespace pagewarm::signin {
namespace {

TEST(Throttle, DoublesTheWaitUpToAMinuteAndForgetsInTheEnd) {
  Throttle throttle{3};
  TimePoint now;
  std::vector<Duration> waits;
  while (waits.size() < 10) {
    throttle.count("key", now);
    waits.push_back(throttle.wait("key", now));
    now += waits.back();
  }
  EXPECT_THAT(waits, testing::ElementsAre(0s, 0s, 1s, 2s, 4s, 8s, 16s, 32s, 60s, 60s));
  now += Throttle::memory;
  throttle.count("key", now);
  EXPECT_EQ(throttle.wait("key", now), 0s);
}

TEST(Throttle, AFloodOfNewKeysFreesNoneThatIsWaiting) {
  Throttle throttle{2};
  const TimePoint now;
  throttle.count("guesser", now);
  throttle.count("guesser", now);
  std::size_t remembered = 0;
  for (std::size_t key = 0; key < Throttle::max_keys + 50; ++key) throttle.count(std::to_string(key), now);
  for (std::size_t key = 0; key < Throttle::max_keys + 50; ++key)
    remembered += throttle.remembers(std::to_string(key), now) ? 1 : 0;
  EXPECT_EQ(throttle.wait("guesser", now), 1s);
  EXPECT_LT(remembered, Throttle::max_keys);
}

}  // namespace
}  // namespace pagewarm::signin
