#include <gmock/gmock.h>

#include "tests/e2e/live/live.h"

namespace pagewarm::support {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

bool shows(Process& process, std::string_view text) {
  return eventually([&] { return process.out().find(text) != std::string::npos; });
}

TEST_F(Live, ProfileRunsASessionFromStartToStop) {
  EXPECT_THAT(daemon_.command({"profile", "hotspots"}).err, HasSubstr("pagewarm profile start"));
  ASSERT_EQ(daemon_.command({"profile", "start", "--spans", "500"}).status, 0);
  read_pages(3);
  daemon_.command({"profile", "mark", "a\x1b[2Jb"});
  daemon_.command({"profile", "stop"});

  EXPECT_THAT(daemon_.command({"profile", "hotspots"}).out, ContainsRegex("request +page +3 "));
  EXPECT_THAT(daemon_.command({"profile", "samples"}).out, HasSubstr("a\\u{1b}[2Jb"));
  EXPECT_EQ(Json::parse(daemon_.command({"profile", "hotspots", "--json"}).out), ask("hotspots"));
  EXPECT_EQ(Json::parse(daemon_.command({"profile", "samples", "--json"}).out)["cursor"], ask("state")["cursor"]);
  EXPECT_THAT(daemon_.command({"profile", "capabilities"}).out, ContainsRegex("frames +no: .*trace"));
  daemon_.command({"profile", "reset"});
  EXPECT_EQ(pages_in_hotspots(), 0);
}

TEST_F(Live, ProfileShowsAndChangesTheMode) {
  EXPECT_EQ(daemon_.command({"profile", "mode", "OFF"}).out, "off\n");
  EXPECT_EQ(daemon_.command({"profile", "mode", "loud"}).status, 2);
  EXPECT_EQ(daemon_.command({"profile", "start", "--interval", "0"}).status, 2);
  EXPECT_EQ(daemon_.command({"profile", "mode"}).out, "off\n");
}

TEST_F(Live, TopInAPipePrintsOneScreenWithNamesOnlyIfAsked) {
  read_pages(3);
  ASSERT_TRUE(eventually([&] { return !json_of(daemon_.get("/api/status"))["readers"].empty(); }));
  const Outcome plain = daemon_.command({"top"});
  EXPECT_EQ(plain.status, 0);
  EXPECT_THAT(plain.out, testing::AllOf(HasSubstr("warm ahead"), Not(HasSubstr("Private")), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(daemon_.command({"top", "--names"}).out, HasSubstr("Private/1"));
}

TEST_F(Live, TopRefreshesAndLeavesTerminalAndDaemonAsTheyWere) {
  Process top({program("pagewarm"), "top", "--data", daemon_.data()}, {.terminal = true});
  ASSERT_TRUE(has_listeners(1));
  read_pages(2);
  ASSERT_TRUE(shows(top, "firstRead"));
  top.type("r");
  EXPECT_TRUE(eventually([&] { return !top.out().empty() && pages_in_hotspots() == 0; }));
  top.type("q");
  EXPECT_EQ(top.wait(), 0);
  EXPECT_THAT(top.out(), testing::EndsWith("\x1b[?25h\x1b[?1049l"));
  EXPECT_TRUE(has_listeners(0));
  EXPECT_EQ(ask("state")["recording"], false);
}

TEST_F(Live, TailNeedsNoSessionAndSaysWhenTheDaemonStops) {
  Process tail({program("pagewarm"), "tail", "--data", daemon_.data()});
  ASSERT_TRUE(has_listeners(1));
  read_pages(1);
  ASSERT_TRUE(shows(tail, "request  page"));
  EXPECT_THAT(tail.out(), Not(HasSubstr("request  access")));
  EXPECT_EQ(daemon_.stop(), 0);
  EXPECT_EQ(tail.wait(), 1);
  EXPECT_THAT(tail.err(), HasSubstr("stopping"));
}

}  // namespace
}  // namespace pagewarm::support
