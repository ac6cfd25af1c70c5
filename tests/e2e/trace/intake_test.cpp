#include <gmock/gmock.h>

#include "tests/support/json.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {
namespace {

TEST(ClientEvents, AreDroppedWhileTheTraceIsOffAndWrittenWhileItIsOn) {
  const Scratch library;
  const Daemon daemon({.library = make_library(library.path())});
  EXPECT_EQ(daemon.post("/api/client", R"([{"e":"stall","wait":1}])").status, 204);
  daemon.put("/api/trace", R"({"on":true})");

  const Reply beacon = daemon.fetch(
      {"POST", "/api/client", {{"Content-Type", "text/plain"}}, R"([{"e":"stall","wait":2},{"e":"view"}])"});
  EXPECT_EQ(beacon.status, 204);
  EXPECT_EQ(beacon.header("Pagewarm-Skipped"), "1; event 1 has no usable wait");
  EXPECT_EQ(await_event(daemon, "client")["wait"], 2);
  EXPECT_EQ(daemon.post("/api/client", "{}").status, 400);
}

TEST(ClientEvents, AFloodIsCutOffAtTheLimit) {
  const Scratch library;
  Daemon daemon({.library = make_library(library.path()), .flags = {"--trace"}});
  const Reply reply = daemon.post("/api/client", Json(3000, Json{{"e", "hello"}}).dump());
  EXPECT_EQ(reply.status, 429);
  EXPECT_THAT(reply.body, testing::HasSubstr("100 a second"));
  EXPECT_EQ(daemon.post("/api/events", R"([{"k":"scraper","src":"shelf","endpoint":"/x","ms":3}])").status, 204);
  ASSERT_EQ(daemon.stop(), 0);
  EXPECT_EQ(daemon.trace_lines("client").size(), 1000U);
  EXPECT_EQ(daemon.trace_lines("scraper").size(), 1U);
}

TEST(OwnService, TheExampleInTheDocsGetsReadAheadAndATrace) {
  NEEDS_FUSE();
  NEEDS_PROGRAM("node");
  const Scratch scratch;
  const std::string page = read_file(PAGEWARM_SOURCE "/docs/own-service.md");
  const std::size_t start = page.find("```js\n") + 6;
  write_file(scratch / "shelf.mjs", page.substr(start, page.find("```", start) - start));

  SlowNas nas;
  make_library(nas.source());
  const Daemon daemon({.library = nas.path(), .flags = {"--trace", "--no-watch"}});
  Process shelf({"node", scratch / "shelf.mjs"},
                {.variables = {{"LIBRARY", nas.path()}, {"PAGEWARM", daemon.url()}, {"PORT", "0"}}});
  ASSERT_TRUE(eventually([&] { return shelf.out().ends_with("\n"); })) << shelf.err();
  const auto port = static_cast<std::uint16_t>(std::stoi(shelf.out().substr(shelf.out().rfind(':') + 1)));

  EXPECT_EQ(HttpClient(port).get("/A/1/001.jpg").body, read_file(nas.source() / "A/1/001.jpg"));
  EXPECT_EQ(HttpClient(port).get("/A/1/none.jpg").status, 404);
  EXPECT_TRUE(eventually([&] { return nas.fully_read("A/1"); }));
  const Json line = await_event(daemon, "req", {{"src", "shelf"}, {"path", "/A/1/001.jpg"}});
  EXPECT_EQ(line["bytes"], LibraryShape{}.page_size);
  EXPECT_LE(line.at("first"), line.at("ms"));
}

}  // namespace
}  // namespace pagewarm::support
