#include "daemon/scan/scan_width.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace pagewarm::scan {
namespace {

/// The mean width over many jobs, on a share that serves `at_once` calls in 2 ms and queues the rest.
double mean_width(ScanWidth& width, std::size_t at_once) {
  constexpr int jobs = 2000;
  std::size_t sum = 0;
  for (int job = 0; job < jobs; ++job) {
    const std::size_t now = width.jobs();
    sum += now;
    width.finished(now, Duration(2ms) * std::max(now, at_once) / at_once);
  }
  return static_cast<double>(sum) / jobs;
}

TEST(ScanWidth, GrowsWhileNothingQueues) {
  ScanWidth width;
  EXPECT_GT(mean_width(width, 200), 30);
  EXPECT_EQ(width.jobs(), ScanWidth::most);
}

TEST(ScanWidth, StaysAtTheLeastOnOneSpindle) {
  ScanWidth width;
  EXPECT_LT(mean_width(width, 1), 4.5);
}

TEST(ScanWidth, FollowsWhatTheShareServesAtOnce) {
  ScanWidth width;
  EXPECT_NEAR(mean_width(width, 12), 12, 4);
}

TEST(ScanWidth, FallsWhenReadersTakeTheShare) {
  ScanWidth width;
  ASSERT_GT(mean_width(width, 200), 30);
  EXPECT_LT(mean_width(width, 2), 5.5);
}

}  // namespace
}  // namespace pagewarm::scan
