#include <gmock/gmock.h>

#include "tests/race/readers.h"
#include "tests/race/wrk.h"
#include "tests/tools/bench/simulated_server.h"

namespace pagewarm::race {
namespace {

Book book_of(std::size_t chapters) { return Book(chapters, std::vector<std::string>(16, "A/1 #1.jpg")); }

TEST(RaceReaders, BlankTimeLeavesOutTheRunIn) {
  bench::SimulatedServer server;
  // Preloading hides 100 ms on every page but a chapter's first.
  const Waits waits = read_books(server, "", std::vector{book_of(4), book_of(4)}, {.chapters = 3});
  EXPECT_NEAR(waits.total_s, 2 * 3 * 0.1, 1e-9);
  EXPECT_NEAR(waits.blank_s, 2 * 2 * 0.1, 1e-9);
  EXPECT_NEAR(waits.first_page_ms, 100, 1e-9);
  EXPECT_EQ(server.requests.size(), 2 * 3 * 16);
  EXPECT_EQ(server.requests.front().address, "/files/A/1%20%231.jpg");
}

TEST(RaceReaders, APauseDelaysTheNextTurnAndIsNoWait) {
  bench::SimulatedServer server;
  const Waits waits = read_books(server, "", std::vector(1, book_of(1)), {.chapters = 1, .pause = 2500ms});
  // Turning to the eighth page preloads the tenth.
  EXPECT_EQ(server.requests[10].at - server.requests[9].at, 2500ms);
  EXPECT_EQ(server.requests[11].at - server.requests[10].at, 250ms);
  EXPECT_EQ(waits.blank_s, 0);
}

TEST(RaceReaders, AFailedPageIsNoResult) {
  bench::SimulatedServer server;
  server.failure = [](const bench::Fetch&) { return bench::Failure{"status 502"}; };
  EXPECT_THROW((void)read_books(server, "", std::vector(1, book_of(1)), {.chapters = 1}), std::runtime_error);
}

TEST(RaceWrk, ARateCountsOnlyIfEveryRequestSucceeded) {
  EXPECT_EQ(rate_in("Requests/sec:   2861.50\nTransfer/sec:      1.64GB\n").value(), 2861.5);
  EXPECT_FALSE(rate_in("  Non-2xx or 3xx responses: 3\nRequests/sec:   2861.50\n"));
  EXPECT_FALSE(rate_in("  Socket errors: connect 0, read 1, write 0, timeout 0\nRequests/sec:   2861.50\n"));
  EXPECT_FALSE(rate_in("Requests/sec:      0.00\n"));
  EXPECT_FALSE(rate_in("unable to connect to 127.0.0.1:1 Connection refused\n"));
}

}  // namespace
}  // namespace pagewarm::race
