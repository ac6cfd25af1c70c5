#include "tools/bench/rounds.h"

#include <gmock/gmock.h>

#include <set>

#include "tests/tools/bench/simulated_server.h"

namespace pagewarm::bench {
namespace {

using testing::ElementsAre;

class Rounds : public testing::Test {
 protected:
  std::vector<Round> run(int chapters) { return run_rounds(settings, numbered_chapters(chapters, 4), server, hooks); }

  Settings settings{.readers = 2, .chapters = 1, .rounds = 3};
  SimulatedServer server;
  Hooks hooks{[] { return std::nullopt; }, [](double, std::size_t, const Counts&) { return true; }};
};

TEST_F(Rounds, LegsTakeTurnsToGoFirstAndShareNoChapter) {
  settings.ab = true;
  std::vector<bool> read_ahead;
  const std::vector<Round> rounds = run(12);
  for (const Round& round : rounds) {
    for (const Leg& leg : round.legs) read_ahead.push_back(leg.read_ahead);
    EXPECT_FALSE(round.rereads);
  }
  EXPECT_THAT(read_ahead, ElementsAre(true, false, false, true, true, false));
  std::set<std::string> addresses;
  for (const auto& request : server.requests) addresses.insert(request.address);
  EXPECT_EQ(addresses.size(), 48);
  EXPECT_EQ(counts_of(rounds).pages, 48);
  EXPECT_EQ(std::ranges::count(server.requests, true, &SimulatedServer::Request::read_ahead), 24);
}

TEST_F(Rounds, TheFloorIsWarmPagesAgainAndIsNotCounted) {
  std::set<std::string> warm;
  server.delay = [&](const Fetch& fetch) { return warm.insert(fetch.page->address).second ? 100ms : 2ms; };
  const Leg leg = run(6).front().legs.front();
  EXPECT_EQ(leg.floor->max, 2);
  EXPECT_EQ(leg.total->p50, 100);
  EXPECT_EQ(leg.counts.pages, 8);
}

TEST_F(Rounds, MarksThoseThatRereadChapters) {
  const std::vector<Round> rounds = run(4);
  EXPECT_THAT((std::vector{rounds[0].rereads, rounds[1].rereads, rounds[2].rereads}), ElementsAre(false, false, true));
}

TEST_F(Rounds, TheDaemonsReadsIncludeReadAheadThatOutlastsTheLeg) {
  settings.rounds = 1;
  hooks.daemon_status = [&] {
    const bool done = server.elapsed() > 3s;
    return api::Status{
        .read_calls = done ? 24U : 0U, .read_bytes = done ? 800U : 0U, .read_ahead = {.in_flight = !done}};
  };
  const Leg leg = run(2).front().legs.front();
  EXPECT_EQ(leg.reads_per_page, 3);
  EXPECT_EQ(leg.bytes_per_page, 100);
}

TEST_F(Rounds, StoppingKeepsWhatWasMeasured) {
  hooks.keep_going = [](double done, std::size_t, const Counts&) { return done < 0.5; };
  const std::vector<Round> rounds = run(6);
  ASSERT_EQ(rounds.size(), 2);
  EXPECT_TRUE(rounds[0].finished);
  EXPECT_FALSE(rounds[1].finished);
  EXPECT_EQ(counts_of(rounds).pages, 14);
}

TEST_F(Rounds, EndAfterAFirstLegInWhichEveryPageFails) {
  server.failure = [](const Fetch&) { return Failure{"status 404"}; };
  EXPECT_EQ(counts_of(run(6)).errors, 8);
}

std::vector<std::string> objections(const std::vector<Load>& loads, std::optional<double> max_load = {}) {
  std::vector<Round> rounds;
  rounds.reserve(loads.size());
  for (const Load& load : loads) rounds.push_back({.load = load, .finished = true});
  LoadRule(rounds, 4, max_load).apply(rounds);
  std::vector<std::string> reasons;
  reasons.reserve(rounds.size());
  for (const Round& round : rounds) reasons.push_back(round.set_aside);
  return reasons;
}

TEST(LoadRule, SetsAsideRoundsThatAreBusierThanTheRest) {
  EXPECT_THAT(objections({{0.5, 10}, {2.9, 45}, {3.1, 12}, {1, 95}, {0.4, 9}}),
              ElementsAre("", "", "load 3.10", "CPU 95% busy", ""));
}

TEST(LoadRule, KeepsTheRoundsOfAMachineThatIsAlwaysBusy) {
  EXPECT_THAT(objections({{9, 100}, {12, 99}, {8, 100}}), ElementsAre("", "", ""));
}

TEST(LoadRule, TakesTheUsersLimitUnlessNothingWouldBeLeft) {
  EXPECT_THAT(objections({{0.2}, {0.6}, {0.7}}, 0.5), ElementsAre("", "load 0.60", "load 0.70"));
  EXPECT_THAT(objections({{0.6}, {0.7}}, 0.5), ElementsAre("", ""));
}

}  // namespace
}  // namespace pagewarm::bench
