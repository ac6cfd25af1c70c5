#include <gmock/gmock.h>

#include "tests/race/playback.h"
#include "tests/race/readers.h"
#include "tests/race/wrk.h"
#include "tests/tools/bench/simulated_server.h"

namespace pagewarm::race {
namespace {

Book book_of(std::size_t chapters) { return Book(chapters, std::vector<std::string>(16, "A/1 #1.jpg")); }

TEST(RaceReaders, EveryWaitCounts) {
  bench::SimulatedServer server;
  // Preloading hides 100 ms on every page but a chapter's first.
  const Waits waits = read_pages(server, pages_at("", std::vector{book_of(4), book_of(4)}, 3), 250ms);
  EXPECT_NEAR(waits.total_s, 2 * 3 * 0.1, 1e-9);
  EXPECT_NEAR(waits.first_ms, 100, 1e-9);
  EXPECT_EQ(server.requests.size(), 2 * 3 * 16);
  EXPECT_EQ(server.requests.front().address, "/files/A/1%20%231.jpg");
}

TEST(RaceViewer, WaitsForTheStartAndForWhatItsBufferDoesNotCover) {
  const TimePoint start;
  Viewer viewer(start);
  viewer.got_a_piece(start + 2s);
  EXPECT_EQ(viewer.waits().first_ms, 2000);
  for (int piece = 1; piece < 20; ++piece) viewer.got_a_piece(start + 2s);
  viewer.got_a_piece(start + 6s);
  EXPECT_EQ(viewer.waits().total_s, 2);
  EXPECT_EQ(viewer.runs_dry_at(), start + 2s + 21 * Viewer::piece);
  viewer.got_a_piece(viewer.runs_dry_at() + 3s);
  EXPECT_EQ(viewer.waits().total_s, 5);
}

TEST(RaceReaders, AFailedPageIsNoResult) {
  bench::SimulatedServer server;
  server.failure = [](const bench::Fetch&) { return bench::Failure{"status 502"}; };
  EXPECT_THROW((void)read_pages(server, pages_at("", std::vector(1, book_of(1)), 1), 250ms), std::runtime_error);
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
