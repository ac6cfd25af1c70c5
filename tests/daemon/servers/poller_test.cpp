#include "tests/daemon/servers/polling.h"
#include "tests/support/scratch.h"

namespace pagewarm::servers {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Le;
using testing::Not;
using testing::SizeIs;

json item(const std::string& name, double seconds = 0) {
  return {{"Id", name}, {"Path", "/media/" + name}, {"UserData", {{"PlaybackPositionTicks", seconds * 1e7}}}};
}

json list_of(const json::array_t& items) { return {{"Items", items}, {"TotalRecordCount", items.size()}}; }

/// A Jellyfin whose users u0, u1 and so on are each part of the way through a film of their own.
class Household : public Polling {
 protected:
  void move_in(int people) {
    json users = json::array();
    for (int n = 0; n < people; ++n) {
      const std::string name = fmt::format("u{}", n);
      users.push_back({{"Id", name}, {"Name", name}, {"LastActivityDate", "2026-01-01T00:00:00Z"}});
      set_resume(name, {item(fmt::format("{}.mkv", n), 60)});
    }
    server_.answer("/Users", users);
    server_.answer("/Shows/NextUp?", list_of({}));
    server_.answer("/Items?", list_of({}));
    close_app();
  }

  void set_resume(const std::string& user, const json::array_t& items) {
    server_.answer(fmt::format("/UserItems/Resume? userId={}&", user), list_of(items));
  }
  void use_app(const std::string& user, json more = json::object()) {
    more.update({{"UserId", user}, {"Client", "Web"}, {"LastActivityDate", std::to_string(++uses_)}});
    server_.answer("/Sessions?", json::array({more}));
  }
  void play(const std::string& user, const json& item, double seconds) {
    use_app(user, {{"NowPlayingItem", item}, {"PlayState", {{"PositionTicks", seconds * 1e7}}}});
  }
  void close_app() { server_.answer("/Sessions?", json::array()); }
  void browse(Duration time) {
    for (; time > 0s; time -= 5s) use_app("u0"), run_for(5s);
  }

 private:
  int uses_ = 0;
};

TEST_F(Household, AChangeThatShowsNoSignIsNoticedWithinAMinute) {
  move_in(5);
  start(jellyfin);
  set_resume("u4", {});
  run_for(1min);
  EXPECT_THAT(titles(), AllOf(SizeIs(4), Not(Contains(HasSubstr("u4")))));
}

TEST_F(Household, FiftyIdleUsersCostFewRequestsAndOneWhoActsIsNoticedWithinAMinute) {
  move_in(50);
  start(jellyfin);
  const std::size_t at_the_start = server_.requests().size();
  run_for(10min);
  EXPECT_THAT(server_.requests(), SizeIs(Le(at_the_start + 10 * 30)));
  EXPECT_THAT(lists_, SizeIs(1));

  set_resume("u31", {item("new.mkv", 5)});
  use_app("u31");
  run_for(1min);
  EXPECT_THAT(titles(), Contains("u31: resume new.mkv at 5"));
}

TEST_F(Household, ANewEpisodeHasEveryonesNextUpAskedFor) {
  move_in(50);
  start(jellyfin);
  server_.answer("/Items? sortBy=DateCreated", list_of({item("new.mkv")}));
  server_.answer("/Shows/NextUp? userId=u7&", list_of({item("new.mkv")}));
  run_for(1min);
  EXPECT_THAT(titles(), AllOf(Contains("u7: next new.mkv"), Not(Contains("added new.mkv"))));
}

TEST_F(Household, APositionIsReportedEveryHalfMinuteAndAStopOnceWithinFiveSeconds) {
  move_in(1);
  start(jellyfin);
  for (int second = 0; second < 120; ++second) play("u0", item("0.mkv"), 60 + second), run_for(1s);
  EXPECT_THAT(lists_, SizeIs(AllOf(testing::Ge(4), Le(6))));
  EXPECT_THAT(titles(), ElementsAre(testing::EndsWith(", playing")));

  close_app();
  set_resume("u0", {item("0.mkv", 181)});
  run_for(5s);
  EXPECT_THAT(titles(), ElementsAre("u0: resume 0.mkv at 181, just stopped"));
  set_resume("u0", {item("0.mkv", 181), item("other.mkv", 9)});
  run_for(1min);
  EXPECT_THAT(titles(), ElementsAre("u0: resume 0.mkv at 181", "u0: resume other.mkv at 9"));
}

TEST_F(Household, APauseIsATitleToResumeWithinFiveSecondsAndNoStop) {
  move_in(1);
  start(jellyfin);
  play("u0", item("0.mkv"), 70);
  run_for(5s);
  use_app("u0", {{"NowPlayingItem", item("0.mkv")}, {"PlayState", {{"PositionTicks", 75e7}, {"IsPaused", true}}}});
  run_for(5s);
  EXPECT_THAT(titles(), ElementsAre("u0: resume 0.mkv at 75"));
  const std::size_t lists = lists_.size();
  run_for(10min);
  EXPECT_THAT(lists_, SizeIs(lists));
  play("u0", item("0.mkv"), 76);
  run_for(5s);
  EXPECT_THAT(titles(), ElementsAre("u0: resume 0.mkv at 76, playing"));
}

TEST_F(Household, AFinishedFilmStopsOnNothingAndMusicAndStreamsAreNoTitles) {
  move_in(1);
  start(jellyfin);
  json song = item("song.mp3");
  song["Type"] = "Audio";
  for (const json& playing : {song, json{{"Id", "tv"}, {"Path", "http://tuner/1?token=x"}}, item("link.strm")}) {
    play("u0", playing, 9);
    run_for(10s);
  }
  EXPECT_THAT(lists_, SizeIs(1));
  play("u0", item("film.mkv"), 7000);
  run_for(10s);
  close_app();
  run_for(5s);
  EXPECT_THAT(titles(), ElementsAre("u0: resume 0.mkv at 60"));
}

TEST_F(Household, ANewUserIsFollowedFromTheirFirstPlayback) {
  move_in(1);
  start(jellyfin);
  move_in(2);
  play("u1", item("film.mkv"), 9);
  run_for(5s);
  EXPECT_THAT(titles(), Contains("u1: resume film.mkv at 9, playing"));
}

TEST_F(Household, ALongListIsFollowedUpToTheLimit) {
  move_in(1);
  for (int first = 0; first < 300; first += 15) {
    json page = {{"TotalRecordCount", 300}};
    for (int n = first; n < first + 15; ++n) page["Items"].push_back(item(fmt::format("{}.mkv", n), 1));
    server_.answer(fmt::format("/UserItems/Resume? startIndex={}&", first), page);
  }
  start(jellyfin);
  ASSERT_THAT(titles(), SizeIs(Client::max_items));
  EXPECT_EQ(titles().back(), "u0: resume 49.mkv at 1");
}

TEST_F(Household, AnOlderJellyfinIsAskedByItsOlderRoute) {
  move_in(1);
  server_.answer("/UserItems/Resume?", 404);
  server_.answer("/Users/u0/Items/Resume?", list_of({item("old.mkv", 3)}));
  start(jellyfin);
  EXPECT_THAT(titles(), ElementsAre("u0: resume old.mkv at 3"));
}

TEST_F(Household, NullsAndWrongTypesInAListSpoilOnlyTheirOwnItems) {
  move_in(1);
  set_resume("u0", {nullptr,
                    7,
                    {{"Path", nullptr}},
                    {{"Path", "/media/a.mkv"}, {"UserData", "none"}},
                    item("b.mkv", -5),
                    item("c.mkv", 1e300)});
  start(jellyfin);
  EXPECT_THAT(titles(), ElementsAre("u0: next a.mkv", "u0: next b.mkv", "u0: resume c.mkv at 100000000"));
}

TEST_F(Household, EveryFaultKeepsTheTitlesNamesItsCauseAndIsAskedAboutSeldom) {
  struct Trouble {
    int status;
    std::string body, cause;
  };
  const FakeServer elsewhere;
  move_in(2);
  start(jellyfin);
  for (const auto& [status, body, cause] : std::vector<Trouble>{{401, "", "set JELLYFIN_KEY"},
                                                                {503, "loading", "is starting"},
                                                                {500, "token=secret", "status 500"},
                                                                {404, "", "base path"},
                                                                {302, "", "redirects"},
                                                                {200, "<html>Sign in</html>", "sign-in page"},
                                                                {200, "null", "other than its API's JSON"},
                                                                {200, R"({"Items":null})", "does not know"},
                                                                {200, std::string(17 << 20, ' '), "over 16 MB"}}) {
    const std::size_t before = server_.requests().size();
    server_.answer("", status, body, fmt::format("Location: {}/?token=secret\r\n", elsewhere.url()));
    run_for(5min);
    EXPECT_THAT(problem(), AllOf(HasSubstr(cause), Not(HasSubstr("secret"))));
    EXPECT_THAT(server_.requests(), SizeIs(Le(before + 12))) << cause;
    server_.recover();
    run_for(1min);
    EXPECT_EQ(problem(), "") << cause;
  }
  EXPECT_THAT(lists_, ElementsAre(SizeIs(2)));
  EXPECT_THAT(elsewhere.requests(), IsEmpty());
}

TEST_F(Household, AUserWhoseListFailsKeepsItAndStopsWhereTheyWereLastSeen) {
  move_in(2);
  play("u0", item("film.mkv"), 9);
  start(jellyfin);
  server_.answer("/Shows/NextUp? userId=u0&", 500);
  set_resume("u0", {});
  set_resume("u1", {});
  close_app();
  run_for(5s);
  EXPECT_THAT(titles(), Contains("u0: resume film.mkv at 9, just stopped"));
  run_for(1min);
  EXPECT_THAT(titles(), ElementsAre("u0: resume film.mkv at 9", "u0: resume 0.mkv at 60"));
  EXPECT_THAT(problem(), HasSubstr("500"));
}

TEST_F(Household, APlaybackThatALongOutageHidesIsKeptButHasNotJustStopped) {
  move_in(1);
  play("u0", item("0.mkv"), 90);
  start(jellyfin);
  server_.answer("", 503);
  run_for(10min);
  EXPECT_THAT(titles(), ElementsAre("u0: resume 0.mkv at 90"));
  server_.recover();
  close_app();
  run_for(1min);
  EXPECT_THAT(lists_, testing::Each(Not(Contains(HasSubstr("just stopped")))));
}

TEST_F(Household, TheFirstListWaitsForEveryUserButNotForEver) {
  move_in(2);
  server_.answer("/Shows/NextUp?", 500);
  start(jellyfin);
  run_for(10min);
  EXPECT_THAT(lists_, IsEmpty());

  server_.recover();
  server_.answer("/Shows/NextUp? userId=u1&", 500);
  start(jellyfin);
  run_for(30s);
  EXPECT_THAT(lists_, IsEmpty());
  run_for(30s);
  EXPECT_THAT(titles(), ElementsAre("u0: resume 0.mkv at 60"));
}

TEST_F(Household, AnAppThatOpensWakesTheDisksAndOneThatWasOpenAlreadyDoesNot) {
  move_in(2);
  use_app("u1");
  start(jellyfin);
  run_for(1min);
  EXPECT_EQ(wake_ups_, 0);
  browse(5s);
  EXPECT_EQ(wake_ups_, 1);
  browse(1min);
  EXPECT_THAT(wake_ups_, AllOf(testing::Ge(2), Le(3)));
}

TEST_F(Household, AnAppThatNeverPlaysStopsWakingTheDisksUntilItDoes) {
  move_in(1);
  start(jellyfin);
  browse(5min);
  const int while_browsing = wake_ups_;
  browse(10min);
  play("u0", item("0.mkv"), 1);
  run_for(1min);
  use_app("u0");
  run_for(5min);
  EXPECT_EQ(wake_ups_, while_browsing) << "nor do playing and stopping wake them";

  for (int reconnections = 0; reconnections < 6; ++reconnections) browse(5s), run_for(3min);
  EXPECT_EQ(wake_ups_, while_browsing + 3);
}

TEST_F(Household, AKeyIsSentOnlyToAServerWhoseCertificateIsVerified) {
  const support::Scratch scratch;
  FakeServer secure(scratch / "own.pem");
  const FakeServer other(scratch / "other.pem");
  secure.replay("jellyfin");
  const auto ask = [&](std::string_view host, const std::string& authority) {
    start({&jellyfin, fmt::format("https://{}:{}", host, secure.port()), {"secret"}, authority});
    return problem();
  };
  EXPECT_THAT(ask("localhost", ""), HasSubstr("certificate"));
  EXPECT_THAT(ask("localhost", scratch / "other.pem"), HasSubstr("certificate"));
  EXPECT_THAT(ask("127.0.0.1", scratch / "own.pem"), HasSubstr("certificate"));
  EXPECT_THAT(secure.requests(), IsEmpty());
  EXPECT_EQ(ask("localhost", scratch / "own.pem"), "");
  EXPECT_THAT(titles(), SizeIs(5));
}

}  // namespace
}  // namespace pagewarm::servers
