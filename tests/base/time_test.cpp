#include "base/time.h"

#include <gmock/gmock.h>

namespace pagewarm {
namespace {

TEST(Clock, ATimeThatWasNeverSetIsLongAgoHoweverLatelyTheMachineStarted) {
  EXPECT_GT(Clock::now() - TimePoint{}, 300 * 24h);
}

}  // namespace
}  // namespace pagewarm
