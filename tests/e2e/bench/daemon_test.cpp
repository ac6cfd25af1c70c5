#include <csignal>
#include <set>

#include "tests/e2e/bench/bench_run.h"
#include "tests/support/archive_maker.h"
#include "tests/support/daemon.h"
#include "tests/support/scratch.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {
namespace {

using testing::HasSubstr;

/// Stops the daemon, so that its trace is whole.
std::vector<Json> page_requests(Daemon& daemon) {
  EXPECT_EQ(daemon.stop(), 0);
  std::vector<Json> requests = events(daemon, "req");
  for (const Json& request : requests) EXPECT_EQ(request["m"], "GET");
  std::erase_if(requests, [](const Json& request) { return !request.contains("access"); });
  return requests;
}

std::set<std::string> paths_of(const std::vector<Json>& requests) {
  std::set<std::string> paths;
  for (const Json& request : requests) paths.insert(request["path"].get<std::string>());
  return paths;
}

TEST(BenchOnDaemon, ReadsEachChapterOnceOverKeptConnections) {
  const Scratch scratch;
  Daemon daemon({.library = make_library(scratch.path(), {.series = 3, .chapters = 4}), .flags = {"--trace"}});
  const Json report =
      bench_json({"--url", daemon.url(), "--readers", "2", "--chapters", "2", "--rounds", "3", "--pages", "4"});
  EXPECT_EQ(report["format"], 1);
  EXPECT_EQ(report["pages"], 48);
  EXPECT_EQ(report["errors"], 0);
  EXPECT_EQ(report["bytes"], 48 * 16 * 1024);
  EXPECT_LE(report["ttfb"]["p50"], report["total"]["p50"]);
  EXPECT_GT(report["floor"]["p50"], 0);
  EXPECT_THAT(report["warnings"].dump(), Not(HasSubstr("runs out")));

  const std::vector<Json> requests = page_requests(daemon);
  EXPECT_EQ(paths_of(requests).size(), 48);
  EXPECT_LE(std::ranges::count_if(requests, [](const Json& request) { return request["conn"] == 1; }), 6);
}

TEST(BenchOnDaemon, InOrderTimesEachChangeOfChapter) {
  const Scratch scratch;
  const auto library = make_library(scratch.path(), {.series = 1, .chapters = 2});
  const Daemon daemon({.library = library});
  for (const auto& [flag, source] : {std::pair("--url", daemon.url()), std::pair("--files", std::string(library))}) {
    const Json report =
        bench_json({flag, source, "--in-order", "--chapters", "2", "--readers", "1", "--rounds", "1", "--pages", "3"});
    EXPECT_EQ(report["pages"], 3 + 3) << flag;
    EXPECT_GT(report["nextChapter"]["p50"], 0) << flag;
  }
}

TEST(BenchOnDaemon, TheSeedChoosesTheChapters) {
  const Scratch scratch;
  make_library(scratch.path(), {.series = 5, .chapters = 8, .pages = 1, .page_size = 64});
  const auto pages_read = [&](const std::string& seed) {
    Daemon daemon({.library = scratch.path(), .flags = {"--trace"}});
    EXPECT_EQ(bench({"--url", daemon.url(), "--chapters", "5", "--seed", seed}).status, 0);
    return paths_of(page_requests(daemon));
  };
  const std::set<std::string> first = pages_read("1");
  EXPECT_EQ(pages_read("1"), first);
  EXPECT_NE(pages_read("2"), first);
}

TEST(BenchOnDaemon, FindsArchivesVolumesAndOddNamesAndLeavesOutWhatIsBroken) {
  const Scratch scratch;
  make_chapter(scratch / "Caf\xe9 #1?/Vol. 1/100% 第1話", 2);
  write_file(scratch / "B/1.cbz", make_zip(numbered_pages(3)));
  write_file(scratch / "B/2.cbz", "still downloading");
  write_file(scratch / "B/cover.jpg", page_bytes("cover", 100));
  const Daemon daemon({.library = scratch.path()});
  for (const Arguments& source : {Arguments{"--url", daemon.url()}, Arguments{"--files", scratch.path()}}) {
    const Json report = bench_json({source[0], source[1], "--chapters", "4"});
    EXPECT_EQ(report["pages"], 10) << source[0];
    EXPECT_EQ(report["errors"], 0);
    EXPECT_THAT(report["warnings"].dump(), AllOf(HasSubstr("needs 4 chapters and found 2"), HasSubstr("2.cbz")));
  }
}

TEST(BenchOnDaemon, WithoutReadAheadNothingButTheReadPagesLeavesTheStorage) {
  NEEDS_FUSE();
  SlowNas nas;
  make_library(nas.source(), {.series = 4, .chapters = 3});
  const Daemon daemon({.library = nas.path(), .flags = {"--no-read-ahead"}});
  const Json report = bench_json({"--url", daemon.url(), "--chapters", "2", "--pages", "3"});
  std::set<std::string> files;
  for (const Operation& read : nas.operations("read")) files.insert(read.path);
  EXPECT_EQ(files.size(), 6);
  EXPECT_GE(report["daemon"]["readsPerPage"], 1);
  // A cold page is read twice: into the cache, and from there to the client.
  EXPECT_THAT(report["daemon"]["bytesPerPage"].get<int>(),
              testing::AllOf(testing::Ge(16 * 1024), testing::Le(32 * 1024)));
}

TEST(BenchOnDaemon, OnlyOneLegOfAbMovesItsReaders) {
  const Scratch scratch;
  const Daemon daemon({.library = make_library(scratch.path(), {.series = 4, .chapters = 1})});
  const Json report = bench_json({"--url", daemon.url(), "--ab", "--readers", "2"});
  EXPECT_EQ(report["pages"], 20);
  EXPECT_TRUE(report["ab"]["without"]["wait"].contains("p95"));
  const Json status = json_of(daemon.get("/api/status"));
  EXPECT_EQ(status["readers"].size(), 2);
  EXPECT_LE(status["readAhead"]["hits"].get<int>() + status["readAhead"]["misses"].get<int>(), 10);
}

TEST(BenchOnDaemon, SignsInWithThePasswordFromTheEnvironment) {
  const Scratch scratch;
  const std::string users = scratch / "users";
  ASSERT_EQ(run({program("pagewarm"), "user", "add", "ana", "--users", users}, {.input = "right horse\n"}).status, 0);
  const Daemon daemon({.library = make_library(scratch / "library"), .flags = {"--users", users}});
  const Arguments flags{"--url", daemon.url(), "--user", "ana", "--password-env", "WORD"};
  const Json report = bench_json(flags, {.variables = {{"WORD", "right horse"}}});
  EXPECT_EQ(report["pages"], 5);
  EXPECT_THAT(report.dump(), Not(HasSubstr("horse")));
  expect_refusal(bench(flags, {.variables = {{"WORD", "wrong"}}}), 1, "refused the password of ana");
  expect_refusal(bench(flags), 2, "is not set");
  expect_refusal(bench({"--url", daemon.url()}), 1, "needs sign-in");
}

TEST(BenchOnDaemon, CtrlCReportsWhatItHas) {
  const Scratch scratch;
  const Daemon daemon({.library = make_library(scratch.path())});
  Process process(bench_command({"--url", daemon.url(), "--think", "600000", "--ahead", "0"}), {.terminal = true});
  ASSERT_TRUE(eventually([&] { return process.out().find("round 1 of 1, 1 page,") != std::string::npos; }))
      << process.out();
  process.signal(SIGINT);
  EXPECT_EQ(process.wait(), 0);
  EXPECT_THAT(process.out(), AllOf(HasSubstr("A page was blank for"), HasSubstr("interrupted")));
}

TEST(BenchOnDaemon, ComparesWithASavedRun) {
  const Scratch scratch;
  const Daemon daemon({.library = make_library(scratch / "library")});
  const std::string saved = scratch / "before.json";
  write_file(saved, bench({"--url", daemon.url(), "--rounds", "2", "--json"}).out);
  const Json diff = bench_json({"--url", daemon.url(), "--rounds", "2", "--ahead", "1", "--baseline", saved})["diff"];
  EXPECT_EQ(diff["established"], 0);
  EXPECT_GT(diff["rows"].size(), 12);
  EXPECT_EQ(diff["metaDifferences"], Json::parse(R"([{"name": "ahead", "before": "2", "after": "1"}])"));
}

}  // namespace
}  // namespace pagewarm::support
