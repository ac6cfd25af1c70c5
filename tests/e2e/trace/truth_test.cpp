// Each test makes one delay certain, and compares figures with that or with each other, so load cannot fail it.
#include <gmock/gmock.h>

#include <thread>

#include "tests/support/json.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {
namespace {

const Arguments only_trace{"--trace", "--no-read-ahead", "--probe-seconds", "0"};

void expect_phases_in_order(const Json& line) {
  std::vector<double> moments;
  for (const char* phase : {"access", "stat", "open", "first", "readEnd", "ms"}) moments.push_back(line.at(phase));
  EXPECT_TRUE(std::ranges::is_sorted(moments)) << line;
}

TEST(RequestLine, ASlowDiskAndAQuickClientShowAsDisk) {
  NEEDS_FUSE();
  SlowNas nas({.seek = 500ms, .mb_per_second = 2});
  write_file(nas.source() / "A/1/1.jpg", page_bytes("slow", 2'000'000));
  const Daemon daemon({.library = nas.path(), .flags = only_trace});
  ASSERT_EQ(daemon.get("/files/A/1/1.jpg").body.size(), 2'000'000U);

  const Json line =
      await_event(daemon, "req", {{"path", "/files/A/1/1.jpg"}, {"bytes", 2'000'000}, {"aborted", false}});
  expect_phases_in_order(line);
  EXPECT_GE(line["first"].get<double>() - line["open"].get<double>(), 490) << line;
  EXPECT_GE(line["disk"], 1200) << line;
  EXPECT_LT(line["netWait"], line["disk"].get<double>() / 3) << line;
  EXPECT_NE(line["cache"], "warm");
}

TEST(RequestLine, AQuickDiskAndASlowClientShowAsNetWait) {
  const Scratch library;
  write_file(library / "A/1/1.jpg", page_bytes("quick", 600'000));
  const Daemon daemon({.library = library.path(), .flags = only_trace});
  HttpClient client(Socket(daemon.port(), 4096));
  client.send({.target = "/files/A/1/1.jpg"});
  ASSERT_THAT(client.socket().receive(), testing::StartsWith("HTTP/1.1 200"));
  std::this_thread::sleep_for(1500ms);
  ASSERT_TRUE(eventually([&] {
    while (!client.socket().receive(10ms).empty()) continue;
    return daemon.get("/metrics").body.find("pagewarm_page_seconds_count 1") != std::string::npos;
  }));

  const Json line = await_event(daemon, "req", {{"path", "/files/A/1/1.jpg"}, {"aborted", false}});
  expect_phases_in_order(line);
  EXPECT_GE(line["netWait"], 1000) << line;
  EXPECT_LT(line["disk"], line["netWait"].get<double>() / 3) << line;
}

TEST(RequestLine, CountsRequestsOnAConnectionAndHoldsAnyName) {
  const Scratch library;
  write_file(library / "A/1/\"\n\xFF.jpg", "page");
  const Daemon daemon({.library = library.path(), .flags = only_trace});
  HttpClient client(daemon.port());
  client.get("/files/A/1/none.jpg");
  client.get("/files/A/1/%22%0A%FF.jpg");
  await_event(daemon, "req", {{"path", "/files/A/1/none.jpg"}, {"status", 404}, {"conn", 1}});
  await_event(daemon, "req", {{"path", "/files/A/1/\"\n\uFFFD.jpg"}, {"status", 200}, {"conn", 2}, {"m", "GET"}});
}

TEST(RequestLine, AClientThatLeavesWhileTheDiskHangsIsAborted) {
  NEEDS_FUSE();
  SlowNas nas({.hang_reads = true});
  make_library(nas.source());
  const Daemon daemon({.library = nas.path(), .flags = only_trace});
  HttpClient client(daemon.port());
  client.send({.target = "/files/A/1/001.jpg"});
  ASSERT_TRUE(eventually([&] { return !nas.operations("read").empty(); }));
  client.socket().abort();
  EXPECT_FALSE(await_event(daemon, "req", {{"status", 499}, {"aborted", true}}).contains("first"));
  nas.set({});
}

TEST(ProbeLine, TimesAColdReadEveryTimeAndKeepsAwayFromReaders) {
  NEEDS_FUSE();
  SlowNas nas({.seek = 80ms});
  make_library(nas.source(), {.series = 2, .chapters = 1, .pages = 1});
  const Daemon daemon({.library = nas.path(), .flags = {"--probe-seconds", "1"}});
  daemon.post("/api/ahead", R"({"path":"A/1"})");
  ASSERT_TRUE(eventually([&] { return nas.fully_read("A/1"); }));
  daemon.put("/api/trace", R"({"on":true})");
  ASSERT_TRUE(eventually([&] { return events(daemon, "nas").size() >= 2; }));

  for (const Json& probe : events(daemon, "nas")) {
    EXPECT_GE(probe.at("firstMs"), 79) << probe;
    EXPECT_GE(probe.at("ms"), probe.at("firstMs"));
    EXPECT_NE(probe.at("cache"), "warm");
    EXPECT_GT(probe.at("idleS"), 0);
  }
  EXPECT_GE(nas.bytes_read("B"), 2 * LibraryShape{}.page_size);
  nas.set({.read_errors = true});
  EXPECT_TRUE(eventually([&] { return events(daemon, "nas").back().contains("error"); }));
}

TEST(LoopLine, AStoppedDaemonShowsAsLag) {
  const Scratch library;
  Daemon daemon({.library = make_library(library.path()), .flags = only_trace});
  daemon.process().signal(SIGSTOP);
  std::this_thread::sleep_for(1s);
  daemon.process().signal(SIGCONT);
  ASSERT_TRUE(eventually([&] {
    return std::ranges::any_of(events(daemon, "loop"), [](const Json& line) { return line["lagMax"] > 500; });
  }));
  EXPECT_GT(await_event(daemon, "loop")["rss"], 1);
}

}  // namespace
}  // namespace pagewarm::support
