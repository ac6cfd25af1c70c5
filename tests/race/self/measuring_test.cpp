#include <gmock/gmock.h>

#include "tests/race/media.h"
#include "tests/race/media_server.h"
#include "tests/race/wrk.h"
#include "tests/support/scratch.h"
#include "tests/tools/bench/simulated_server.h"

namespace pagewarm::race {
namespace {

TEST(RaceReaders, EveryWaitCountsAndAFailedPageIsNoResult) {
  bench::SimulatedServer server;
  server.delay = [](const bench::Fetch& fetch) { return fetch.turn == 5 ? 3s : 100ms; };
  const Waits waits = read_pages(server, bench::numbered_chapters(2, 16), {250ms, 2});
  // Preloading hides every page but the first, and half a second of the slow one.
  EXPECT_NEAR(waits.total_s, 2 * (0.1 + 2.5), 1e-9);
  EXPECT_NEAR(waits.longest_s, 2.5, 1e-9);
  EXPECT_NEAR(waits.first_ms, 100, 1e-9);
  server.failure = [](const bench::Fetch&) { return bench::Failure{"status 502"}; };
  EXPECT_THROW((void)read_pages(server, bench::numbered_chapters(1, 1), {}), std::runtime_error);
}

TEST(RacePlayer, PlaysWhatFfmpegDeliversAndNoMore) {
  const support::Scratch folder;
  ASSERT_EQ(support::run(ffmpeg_command("-f lavfi -i sine=d=20 -c:a flac FILE", {folder / "tone.mka"})).status, 0);
  Duration played{};
  const auto note = [&](Duration so_far) { played = so_far; };
  EXPECT_GT((Player{.input = folder / "tone.mka", .remuxes = true}.play(10s, 500ms, note).first_ms), 0);
  EXPECT_EQ(played, 500ms);
  EXPECT_THROW((void)Player{folder / "missing.mka"}.play(0s, 500ms, note), std::runtime_error);
}

TEST(RaceStandIn, ListsWhatWasLeftAndThenWhatIsNext) {
  const support::Scratch library;
  const std::vector episodes{library / "Shows/A/Season 01/A S01E01.mkv", library / "Shows/A/Season 01/A S01E02.mkv"};
  for (const auto& episode : episodes) support::write_file(episode, "");
  const auto server = start_stand_in({{"one", "two"}, episodes});
  const auto first_after_stop = [&](Duration position) {
    server->report({"one", episodes[0]}, MediaServer::Event::stopped, position);
    return server->listed_titles(library.path()).at(0);
  };
  EXPECT_EQ(first_after_stop(5s).title.reason, servers::Reason::added);
  EXPECT_EQ(first_after_stop(100s).title.seconds, 100);
  const servers::Entry next = first_after_stop(300s);
  EXPECT_EQ(next.title.reason, servers::Reason::next);
  EXPECT_EQ(next.path, episodes[1]);
  EXPECT_THAT(server->listed_titles("/elsewhere"), testing::IsEmpty());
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
