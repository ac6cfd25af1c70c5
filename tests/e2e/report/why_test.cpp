#include <fmt/format.h>
#include <gmock/gmock.h>

#include <thread>

#include "tests/support/json.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string page_name(int page) { return fmt::format("A/1/{:03}.jpg", page); }

Json why(const Daemon& daemon) {
  const Outcome outcome = daemon.command({"why", "--json"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return Json::parse(outcome.out);
}

Json status_of_daemon(const Daemon& daemon) { return json_of(daemon.get("/api/status")); }

TEST(Why, FindsStandbyBesideAServiceAndNamesTheFileWithNoTraceWritten) {
  NEEDS_FUSE();
  SlowNas nas;
  make_chapter(nas.source() / "A/1", 12);
  write_file(nas.source() / ".wake", "up");
  const Listener server;
  const Daemon daemon({.library = nas.path(), .variables = {{"PLEX_URL", server.url()}, {"PLEX_KEY", "key"}}});
  std::ignore = read_file(nas.path() / ".wake");
  nas.set({.standby = 4s, .spin_up = 2500ms});
  ASSERT_TRUE(eventually([&] { return status_of_daemon(daemon)["uptimeS"] > 6; }));
  for (int page = 1; page <= 12; ++page) std::ignore = read_file(nas.path() / page_name(page));

  Json report;
  ASSERT_TRUE(eventually([&] { return (report = why(daemon))["verdict"]["cause"] == "standby"; })) << report["verdict"];
  ASSERT_EQ(report["wakeUps"].size(), 1U);
  EXPECT_EQ(report["wakeUps"][0]["path"], page_name(1));
  EXPECT_EQ(report["wakeUps"][0]["by"], "another program");
  const Json answer = json_of(daemon.get("/api/why"));
  EXPECT_EQ(answer["cause"], "standby");
  EXPECT_THAT(answer["advice"].dump(), HasSubstr("--wake-disks"));
  EXPECT_EQ(report["verdict"]["advice"], answer["advice"]);
  EXPECT_THAT(daemon.trace_lines(), testing::IsEmpty());
}

TEST(Why, TheHitRateIsTheSameEverywhere) {
  NEEDS_FUSE();
  const SlowNas nas({.seek = 30ms});
  make_chapter(nas.source() / "A/1", 150);
  Daemon daemon({.library = nas.path(), .flags = {"--trace", "--probe-seconds", "0"}});
  EXPECT_EQ(daemon.get("/files/" + page_name(1)).status, 200);
  daemon.post("/api/ahead", Json{{"path", page_name(1)}}.dump());
  for (int page = 2; page <= 4; ++page) {
    ASSERT_TRUE(eventually([&] { return status_of_daemon(daemon)["readers"][0]["leadPages"] > 0; }));
    EXPECT_EQ(daemon.get("/files/" + page_name(page)).status, 200);
  }
  // A certain miss. The first page is none if read-ahead has got there before the request's own worker.
  EXPECT_EQ(daemon.get("/files/" + page_name(150)).status, 200);
  const Json ahead = status_of_daemon(daemon)["readAhead"];
  const int hits = ahead["hits"], misses = ahead["misses"];
  ASSERT_TRUE(hits > 0 && misses > 0 && hits + misses >= 4) << ahead;

  const std::string percent = fmt::format("{}%", 100 * hits / (hits + misses));
  EXPECT_EQ(status_of_daemon(daemon)["totals"]["hits"], hits);
  EXPECT_THAT(daemon.get("/metrics").body,
              testing::AllOf(HasSubstr(fmt::format("\npagewarm_hits_total {}\n", hits)),
                             HasSubstr(fmt::format("\npagewarm_misses_total {}\n", misses))));
  EXPECT_THAT(daemon.command({"status"}).out, HasSubstr(percent));
  EXPECT_THAT(daemon.command({"why"}).out, HasSubstr("hit rate " + percent));
  EXPECT_EQ(why(daemon)["sections"]["readAhead"]["hitRate"], ahead["hitRate"]);
  int on_the_panel = 0;
  const Json panel = json_of(daemon.get("/api/why"));
  for (const Json& interval : panel["intervals"]) on_the_panel += interval["hits"].get<int>();
  EXPECT_EQ(on_the_panel, hits);
  EXPECT_EQ(daemon.stop(), 0);
  EXPECT_THAT(run({program("perf-report"), daemon.data()}).out, HasSubstr("hit rate " + percent));
}

TEST(Why, FailingPagesAreTheVerdictAndAskingTouchesNoStorage) {
  NEEDS_FUSE();
  SlowNas nas;
  make_chapter(nas.source() / "A/1", 6);
  const Daemon daemon({.library = nas.path(), .flags = {"--no-read-ahead"}});
  nas.set({.read_errors = true});
  for (int page = 1; page <= 6; ++page) EXPECT_EQ(daemon.get("/files/" + page_name(page)).status, 502);
  nas.set({.hang = true});
  EXPECT_TRUE(eventually([&] { return why(daemon)["verdict"]["failed"] == 6; }));
  EXPECT_EQ(why(daemon)["verdict"]["cause"], "failing");
  nas.set({});
}

TEST(Why, AMountThatHangsIsNotCalledFastUntilItAnswersAgain) {
  NEEDS_FUSE();
  SlowNas nas;
  make_chapter(nas.source() / "A/1", 24);
  make_chapter(nas.source() / "B/1", 2);
  const Daemon daemon({.library = nas.path()});
  for (int page = 1; page <= 24; ++page) EXPECT_EQ(daemon.get("/files/" + page_name(page)).status, 200);
  nas.set({.hang = true});
  const std::jthread reader([&] { std::ignore = daemon.get("/files/B/1/001.jpg"); });
  const auto is_failing = [&] { return daemon.get("/api/why").body.find("stopped answering") != std::string::npos; };
  EXPECT_TRUE(eventually(is_failing));
  EXPECT_EQ(why(daemon)["verdict"]["cause"], "failing");
  nas.set({});
  EXPECT_TRUE(eventually([&] { return !is_failing(); }));
}

TEST(Why, ALongQueueAtOneSpindleIsSlowStorageAndNoOutage) {
  NEEDS_FUSE();
  SlowNas nas;
  make_chapter(nas.source() / "A/1", 12);
  const Daemon daemon({.library = nas.path(), .flags = {"--no-read-ahead"}});
  nas.set({.seek = 1200ms, .spindles = 1});
  std::vector<std::jthread> readers;
  for (int page = 1; page <= 12; ++page)
    readers.emplace_back([&, page] { EXPECT_EQ(daemon.get("/files/" + page_name(page)).status, 200); });
  Json mount;
  ASSERT_TRUE(eventually([&] { return (mount = status_of_daemon(daemon)["storage"][0])["stuck"] > 0; }));
  EXPECT_EQ(mount["health"], "ok");
  EXPECT_THAT(daemon.get("/api/why").body, Not(HasSubstr("stopped answering")));
  readers.clear();
  EXPECT_TRUE(eventually([&] { return why(daemon)["verdict"]["cause"] == "storage"; }));
}

TEST(Why, ASignedInUserGetsTheSameVerdictWithoutOthersNames) {
  const Scratch scratch;
  make_chapter(scratch / "library/A/1", 2);
  write_file(scratch / "users",
             "ana:$2y$04$abcdefghijklmnopqrstuu2r9OfJnfCsdneAXAGHnS4UpFFP8WIrW\n"
             "cy:$2y$04$abcdefghijklmnopqrstuu2r9OfJnfCsdneAXAGHnS4UpFFP8WIrW\n");
  const Daemon daemon({.library = scratch / "library", .flags = {"--users", scratch / "users"}});
  const Headers ana{{"Authorization", "Basic YW5hOnNlY3JldA=="}}, cy{{"Authorization", "Basic Y3k6c2VjcmV0"}};
  EXPECT_EQ(daemon.get("/files/" + page_name(1), cy).status, 200);
  EXPECT_TRUE(eventually([&] { return daemon.get("/api/recent", cy).body.find(page_name(1)) != std::string::npos; }));
  EXPECT_THAT(daemon.get("/api/recent", ana).body,
              testing::AllOf(HasSubstr("access"), Not(HasSubstr("A/1")), Not(HasSubstr("\"cy\""))));
  EXPECT_EQ(json_of(daemon.get("/api/why", ana))["summary"], why(daemon)["verdict"]["summary"]);
  EXPECT_EQ(daemon.get("/api/recent").status, 401);
  EXPECT_EQ(daemon.get("/api/why").status, 401);
}

TEST(Why, WritesAPageAndRefusesWhatIsNoAge) {
  const Scratch scratch;
  const Daemon daemon({.library = make_library(scratch / "library")});
  const Outcome quiet = daemon.command({"why", "--since", "10m", "--html", scratch / "why.html"});
  EXPECT_THAT(quiet.out, HasSubstr("No page was read"));
  EXPECT_THAT(read_file(scratch / "why.html"), HasSubstr("<h1>No verdict yet</h1>"));
  for (const char* since : {"soon", "2999-01-01"}) {
    const Outcome refused = daemon.command({"why", "--since", since});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("--since"));
  }
  for (const std::string seconds : {"-1", "nan", "x", ""})
    EXPECT_EQ(daemon.get("/api/recent?seconds=" + seconds).status, 400);
}

}  // namespace
}  // namespace pagewarm::support
