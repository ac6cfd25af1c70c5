#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/daemon.h"

namespace pagewarm::support {
namespace {

TEST(AppFiles, ComeWithTheirTypeAndAPolicy) {
  const Scratch library;
  const Daemon daemon({.library = make_library(library.path())});
  for (const auto& [route, type] : {std::pair{"/", "text/html"},
                                    {"/perf", "text/html"},
                                    {"/perf.js", "text/javascript"},
                                    {"/app/base.css", "text/css"}}) {
    const Reply reply = daemon.get(route);
    EXPECT_THAT(reply.header("Content-Type"), testing::StartsWith(type)) << route;
    EXPECT_THAT(reply.header("Content-Security-Policy"), testing::StartsWith("default-src 'none'")) << route;
    EXPECT_EQ(reply.header("X-Content-Type-Options"), "nosniff") << route;
  }
}

TEST(AppFiles, AreNotSentAgainToABrowserThatHasThem) {
  const Scratch library;
  const Daemon daemon({.library = make_library(library.path())});
  const std::string etag = daemon.get("/").header("ETag");
  EXPECT_EQ(daemon.get("/", {{"If-None-Match", etag}}).status, 304);
  EXPECT_EQ(daemon.get("/", {{"If-None-Match", "W/" + etag}}).status, 304);
  EXPECT_EQ(daemon.get("/perf", {{"If-None-Match", etag}}).status, 200);
}

}  // namespace
}  // namespace pagewarm::support
