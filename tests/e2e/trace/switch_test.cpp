#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/json.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {
namespace {

using testing::HasSubstr;

bool is_tracing(const Daemon& daemon) { return json_of(daemon.get("/api/client"))["on"]; }

std::vector<std::string> traced_files(const Daemon& daemon) {
  std::vector<std::string> paths;
  for (const Json& request : events(daemon, "req")) {
    if (request.contains("access")) paths.push_back(request["path"]);
  }
  return paths;
}

TEST(TraceSwitch, TheFlagFileStartsAndStopsIt) {
  const Scratch library;
  Daemon daemon({.library = make_library(library.path())});
  daemon.get("/files/A/1/001.jpg");
  write_file(daemon.data() / "perf/trace.on", "");
  ASSERT_TRUE(eventually([&] { return is_tracing(daemon); }));
  daemon.get("/files/A/1/002.jpg?token=secret");
  std::filesystem::remove(daemon.data() / "perf/trace.on");
  await_event(daemon, "trace", {{"on", false}});
  daemon.get("/files/A/1/003.jpg");

  ASSERT_EQ(daemon.stop(), 0);
  EXPECT_THAT(traced_files(daemon), testing::ElementsAre("/files/A/1/002.jpg"));
  EXPECT_EQ(events(daemon, "trace").size(), 2U);
}

TEST(TraceSwitch, TheRouteSetsTheFlagFileWhichOutlastsARestart) {
  const Scratch library, data;
  const DaemonOptions options{.library = make_library(library.path()), .data = data.path()};
  EXPECT_EQ(Daemon(options).put("/api/trace", R"({"on":true})").body, R"({"on":true})");

  const Daemon daemon(options);
  await_event(daemon, "scan", {{"mode", "full"}});
  for (const char* body : {"", "{}", R"({"on":"no"})", "off"}) EXPECT_EQ(daemon.put("/api/trace", body).status, 400);
  EXPECT_EQ(json_of(daemon.get("/api/status"))["trace"]["on"], true);
  EXPECT_EQ(daemon.put("/api/trace", R"({"on":false})").body, R"({"on":false})");
  EXPECT_FALSE(std::filesystem::exists(data / "perf/trace.on"));
}

TEST(TraceSwitch, TheSettingWinsAndShutdownLosesNoLine) {
  const Scratch library;
  Daemon daemon({.library = make_library(library.path()), .variables = {{"PERF_TRACE", "1"}}});
  const Reply refused = daemon.put("/api/trace", R"({"on":false})");
  EXPECT_EQ(refused.status, 409);
  EXPECT_THAT(refused.body, HasSubstr("PERF_TRACE"));
  for (int request = 0; request < 20; ++request) daemon.get("/files/A/1/001.jpg");
  ASSERT_EQ(daemon.stop(), 0);
  EXPECT_EQ(traced_files(daemon).size(), 20U);
}

TEST(TraceSwitch, IsNoticedAndTheDaemonStaysAliveWhileTheNasHangs) {
  NEEDS_FUSE();
  SlowNas nas;
  make_library(nas.source());
  const Daemon daemon({.library = nas.path(), .flags = {"--probe-seconds", "1", "--storage-timeout", "1"}});
  nas.set({.hang = true});
  write_file(daemon.data() / "perf/trace.on", "");
  EXPECT_THAT(await_event(daemon, "nas")["error"].get<std::string>(), HasSubstr("did not answer"));
  for (const char* route : {"/healthz", "/readyz", "/api/status", "/metrics", "/api/profiler/capabilities"}) {
    EXPECT_EQ(daemon.get(route).status, 200) << route;
  }
  nas.set({});
  await_event(daemon, "nas", {{"bytes", LibraryShape{}.page_size}});
}

TEST(Health, ALibraryThatIsAwayIsAliveButNotReady) {
  const Scratch scratch;
  const Daemon daemon({.library = scratch / "later", .wait_until_ready = false});
  EXPECT_EQ(daemon.get("/healthz").status, 200);
  EXPECT_EQ(daemon.get("/readyz").status, 503);
  make_library(scratch / "later");
  EXPECT_TRUE(eventually([&] { return daemon.get("/readyz").status == 200; }));
}

}  // namespace
}  // namespace pagewarm::support
