#include "base/numbers.h"

#include <gmock/gmock.h>

namespace pagewarm {
namespace {

TEST(ClockTime, HasHoursOnlyFromTheFirstAndRoundsDown) {
  EXPECT_EQ(clock_time(0), "0:00");
  EXPECT_EQ(clock_time(59.9), "0:59");
  EXPECT_EQ(clock_time(3599), "59:59");
  EXPECT_EQ(clock_time(3600), "1:00:00");
  EXPECT_EQ(clock_time(100 * 3600 + 123), "100:02:03");
}

TEST(ClockTime, IsReadWithOrWithoutHoursAndMinutes) {
  for (const char* text : {"1:02:03", "01:2:3", "62:03", "3723", " 3723 "})
    EXPECT_EQ(parse_clock_time(text), 3723) << text;
  EXPECT_EQ(parse_clock_time("0:01.5"), 1.5);
  for (const double seconds : {0, 61, 3600, 360'123}) EXPECT_EQ(parse_clock_time(clock_time(seconds)), seconds);
}

TEST(ClockTime, AnythingElseIsRefused) {
  for (const char* text : {"", " ", ":", "1:", ":30", "1::3", "1:60", "1:60:00", "1:2:3:4", "-1", "-0:30", "1:-2",
                           "1.5:00", "1h", "nan", "inf", "1e9"}) {
    EXPECT_EQ(parse_clock_time(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace pagewarm
