#include <set>

#include "tests/e2e/bench/bench_run.h"
#include "tests/support/archive_maker.h"
#include "tests/support/daemon.h"
#include "tests/support/scratch.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"
#include "tests/support/socket.h"

namespace pagewarm::support {
namespace {

std::string http_reply(const std::string& status, const std::string& body, const std::string& type = "image/jpeg") {
  return "HTTP/1.1 " + status + "\r\nContent-Type: " + type + "\r\nContent-Length: " + std::to_string(body.size()) +
         "\r\nConnection: close\r\n\r\n" + body;
}

/// Runs one reader over a chapter of `pages`, on a server that gives these replies in turn.
Outcome bench_on_replies(std::size_t pages, const std::vector<std::string>& replies) {
  Listener server;
  std::string urls;
  for (std::size_t page = 0; page < pages; ++page) urls += server.url() + "/" + std::to_string(page) + "?key=secret\n";
  Process process(bench_command({"--urls", "-", "--ahead", "0", "--json"}), {.input = urls});
  for (const std::string& reply : replies) {
    Socket client = server.accept();
    client.receive_through("\r\n\r\n");
    client.send(reply);
  }
  return {process.wait().value_or(-1), process.out(), process.err()};
}

TEST(BenchOnUrls, WhatIsNotAWholePageIsAnError) {
  const std::string page = http_reply("200 OK", "image");
  const Outcome outcome =
      bench_on_replies(6, {http_reply("404 Not Found", "no"), http_reply("302 Found", ""), http_reply("200 OK", ""),
                           http_reply("200 OK", "<!doctype html>", "text/html"), page.substr(0, page.size() - 1), page,
                           page, page, page});
  const Json report = Json::parse(outcome.out);
  EXPECT_EQ(report["pages"], 1);
  EXPECT_EQ(report["errors"], 5);
  EXPECT_EQ(report["total"]["p50"], report["total"]["max"]);
  for (const char* cause : {"status 404", "redirects", "empty", "web page", "cut short"}) {
    EXPECT_THAT(outcome.err, testing::HasSubstr(cause));
  }
  EXPECT_THAT(outcome.out + outcome.err, Not(testing::HasSubstr("secret")));
}

TEST(BenchOnUrls, AWrongPasswordFailsAtTheFirstPage) {
  expect_refusal(bench_on_replies(40, {http_reply("401 Unauthorized", "")}), 1, "--password-env");
}

TEST(Bench, AnAddressThatNoLongerAnswersFailsAtOnce) {
  const Scratch scratch;
  Daemon daemon({.library = make_library(scratch.path())});
  ASSERT_EQ(daemon.stop(), 0);
  const std::string page = daemon.url() + "/files/A/1/001.jpg\n";
  expect_refusal(bench({"--url", daemon.url()}), 1, "nothing answers at " + daemon.url());
  expect_refusal(bench({"--urls", "-", "--think", "600000"}, {.input = page + page}), 1, "connect");
}

TEST(BenchOnFiles, IsSeenByAWatchingDaemonWhoseReadsItCounts) {
  const Scratch scratch;
  write_file(scratch / "A/1.cbz", make_zip(numbered_pages(4)));
  const Daemon daemon({.library = scratch.path(), .flags = {"--trace"}});
  const Json report = bench_json({"--files", scratch.path(), "--data", daemon.data()});
  EXPECT_EQ(report["pages"], 4);
  EXPECT_TRUE(report["daemon"].contains("bytesPerPage"));
  await_event(daemon, "seen", {{"path", "A/1.cbz"}});
}

TEST(BenchOnFiles, MeasuresTheStoragesDelayAndReadsNothingElse) {
  NEEDS_FUSE();
  SlowNas nas({.seek = 40ms});
  make_library(nas.source(), {.series = 2, .chapters = 3});
  const Json report = bench_json({"--files", nas.path(), "--pages", "3", "--ahead", "0"});
  EXPECT_GE(report["wait"]["p50"], 40);
  EXPECT_GE(report["ttfb"]["p50"], 40);
  EXPECT_EQ(report["bytes"], 3 * 16 * 1024);
  std::set<std::string> files;
  for (const Operation& read : nas.operations("read")) files.insert(read.path);
  EXPECT_EQ(files.size(), 3);
}

TEST(BenchOnFiles, StorageThatFailsOrHangsGivesNoFigures) {
  NEEDS_FUSE();
  SlowNas nas({.read_errors = true});
  make_library(nas.source(), {.pages = 2});
  expect_refusal(bench({"--files", nas.path()}), 1, "input/output error");
  nas.set({.hang_reads = true});
  // The search for leaks at exit first stops every thread, and waits for ever for one that is stuck in FUSE.
  const Launch no_leak_search{.variables = {{"LSAN_OPTIONS", "detect_leaks=0"}}};
  expect_refusal(bench({"--files", nas.path(), "--timeout", "1"}, no_leak_search), 1, "did not answer");
}

TEST(Bench, RefusesAWrongCallBeforeAnyWork) {
  const Scratch scratch;
  const std::string folder = scratch.path();
  expect_refusal(bench({}), 2, "--url URL, --urls FILE or --files DIR");
  expect_refusal(bench({"--files", folder, "--urls", "list"}), 2, "excludes");
  expect_refusal(bench({"--files", folder, "--ab"}), 2, "--baseline");
  expect_refusal(bench({"--files", folder, "--readers", "0"}), 2, "--readers");
  expect_refusal(bench({"--files", folder, "--readers", "500"}), 2, "the limit is 512");
  expect_refusal(bench({"--files", folder, "--password", "secret"}), 2, "--password");
  expect_refusal(bench({"--files", folder, "--baseline", scratch / "none.json"}), 1, "none.json");
  expect_refusal(bench({"--files", scratch / "none"}), 1, "none: ");
  expect_refusal(bench({"--files", folder}), 1, "has no folder or archive of pages");
}

}  // namespace
}  // namespace pagewarm::support
