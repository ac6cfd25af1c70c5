#include <gmock/gmock.h>

#include <algorithm>

#include "trace/verdict/aggregator.h"
#include "trace/verdict/verdict.h"

namespace pagewarm::verdict {
namespace {

TEST(VerdictFromMemory, EventsThatWereNeverInAFileGiveFiguresAndAVerdict) {
  constexpr float slow_ms = 300;
  Aggregator aggregator(slow_ms);
  for (std::int64_t page = 0; page < 40; ++page) {
    const double ms = page % 4 == 1 ? 800 : 20;
    const trace::Request load{.path = "/files/A/1.jpg",
                              .status = 200,
                              .ms = ms,
                              .access = 1,
                              .stat = 2,
                              .open = 3,
                              .first = ms,
                              .read_end = ms};
    aggregator.add({.t = 1'000'000 + 2000 * page, .event = load}, 0);
  }
  std::sort(aggregator.records.begin(), aggregator.records.end());
  Analyser analyser({.slow_ms = slow_ms, .figures = aggregator.figures, .origins = {Origin{}}}, false);
  for (const Record& record : aggregator.records) analyser.add(record);
  const Analysis analysis = std::move(analyser).finish();

  EXPECT_EQ(analysis.figures[Series::server_total].percentile(0.95), 800);
  EXPECT_EQ(analysis.slowest.front().path, "/files/A/1.jpg");
  const Verdict verdict = verdict_on(analysis);
  EXPECT_EQ(verdict.cause, Cause::storage);
  EXPECT_THAT(verdict.summary, testing::StartsWith("10 of 40 page loads took 300 ms or more"));
}

TEST(VerdictFromMemory, AFilmThatIsPlayedIsWaitedForOnlyUntilItsFirstBytes) {
  Aggregator aggregator(300);
  const trace::Request played{.path = "/files/A/1.MKV",
                              .status = 206,
                              .ms = 600'000,
                              .aborted = true,
                              .access = 1,
                              .stat = 2,
                              .open = 3,
                              .first = 20,
                              .disk = 9000,
                              .net_wait = 590'000};
  aggregator.add({.t = 1'000'000, .event = played}, 0);
  EXPECT_EQ(aggregator.figures[Series::server_total].percentile(1), 20);
}

}  // namespace
}  // namespace pagewarm::verdict
