#include <gmock/gmock.h>

#include <numeric>

#include "tests/tools/bench/simulated_server.h"
#include "tools/bench/reader.h"

namespace pagewarm::bench {
namespace {

using testing::ElementsAre;

ReadingOptions at_pace(Duration think, std::size_t ahead) {
  return {.pace = {think, ahead}, .stop_if_refused = true, .keep_going = [](const Counts&) { return true; }};
}

TEST(Reading, WithoutPreloadingEveryPageIsWaitedFor) {
  SimulatedServer server;
  const Reading reading = read_through(server, numbered_chapters(1, 3), at_pace(400ms, 0));
  EXPECT_THAT(reading.tally.wait, ElementsAre(100, 100, 100));
  EXPECT_THAT(reading.tally.ttfb, ElementsAre(50, 50, 50));
  EXPECT_THAT(reading.tally.total, ElementsAre(100, 100, 100));
  EXPECT_EQ(server.elapsed(), 3 * 100ms + 2 * 400ms);
  EXPECT_TRUE(reading.finished);
}

TEST(Reading, PreloadingHidesAllButEachChaptersFirstPage) {
  SimulatedServer server;
  const Reading reading = read_through(server, numbered_chapters(2, 3), at_pace(400ms, 2));
  EXPECT_THAT(reading.tally.wait, ElementsAre(100, 0, 0, 100, 0, 0));
  EXPECT_THAT(reading.tally.first_page, ElementsAre(100, 100));
  EXPECT_THAT(reading.tally.total, testing::Each(100));
}

TEST(Reading, APreloadThatIsLateCostsOnlyWhatIsLeftOfIt) {
  SimulatedServer server;
  server.delay = [](const Fetch& fetch) { return fetch.turn == 1 ? 800ms : 100ms; };
  EXPECT_THAT(read_through(server, numbered_chapters(1, 3), at_pace(400ms, 1)).tally.wait, ElementsAre(100, 300, 0));
}

TEST(Reading, KeepsJustSoManyPagesAhead) {
  SimulatedServer server;
  ASSERT_TRUE(read_through(server, numbered_chapters(1, 5), at_pace(400ms, 2)).finished);
  std::vector<double> asked_at;
  asked_at.reserve(server.requests.size());
  for (const auto& request : server.requests) asked_at.push_back(to_ms(request.at));
  EXPECT_THAT(asked_at, ElementsAre(0, 0, 0, 500, 900));
}

TEST(Reading, ReadersGoSideBySideThroughTheirOwnChapters) {
  SimulatedServer server;
  ReadingOptions options = at_pace(0ms, 0);
  options.readers = 2;
  const Reading reading = read_through(server, numbered_chapters(4, 1), options);
  std::vector<std::string> seen;
  seen.reserve(server.requests.size());
  for (const auto& request : server.requests) seen.push_back(std::to_string(request.reader) + ":" + request.address);
  EXPECT_THAT(seen, ElementsAre("0:0/0", "1:1/0", "0:2/0", "1:3/0"));
  EXPECT_EQ(server.elapsed(), 200ms);
  EXPECT_EQ(reading.last_pages.size(), 2);
}

TEST(Reading, AFailedPageIsAnErrorAndHasNoTime) {
  SimulatedServer server;
  server.delay = [](const Fetch& fetch) { return fetch.turn == 2 ? 1ms : 100ms; };
  server.failure = [](const Fetch& fetch) { return fetch.turn == 2 ? std::optional(Failure{"gone"}) : std::nullopt; };
  const Reading reading = read_through(server, numbered_chapters(1, 3), at_pace(0ms, 0));
  EXPECT_EQ(reading.tally.counts.pages, 2);
  EXPECT_EQ(reading.tally.counts.errors, 1);
  EXPECT_THAT(reading.tally.wait, ElementsAre(100, 100));
  EXPECT_THAT(reading.tally.total, ElementsAre(100, 100));
  EXPECT_EQ(reading.last_pages.at(0).address, "0/1");
}

TEST(Reading, BeingTurnedAwayEndsItOnlyBeforeTheFirstPage) {
  for (const std::size_t from : {0, 1}) {
    SimulatedServer server;
    server.failure = [&](const Fetch& fetch) {
      return fetch.turn >= from ? std::optional(Failure{"401", true}) : std::nullopt;
    };
    EXPECT_EQ(read_through(server, numbered_chapters(1, 5), at_pace(400ms, 0)).tally.counts.errors, from == 0 ? 1 : 4);
  }
}

TEST(Spread, IsByNearestRank) {
  std::vector<double> times(200);
  std::iota(times.rbegin(), times.rend(), 1);
  const Spread spread = spread_of(times).value();
  EXPECT_THAT((std::vector{spread.p50, spread.p95, spread.p99, spread.max, spread.mean}),
              ElementsAre(100, 190, 198, 200, 100.5));
  EXPECT_EQ(spread_of({7})->p50, 7);
  EXPECT_FALSE(spread_of({}));
}

}  // namespace
}  // namespace pagewarm::bench
