#include <gmock/gmock.h>

#include "tests/e2e/live/live.h"
#include "tests/support/skip.h"

namespace pagewarm::support {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST_F(Live, ASessionRecordsOnlyWhileItRunsAndNoNames) {
  read_pages(2);
  ASSERT_EQ(daemon_.put("/api/profiler/mode", R"({"mode":"off"})").status, 200);
  ASSERT_EQ(json_of(daemon_.post("/api/profiler/start", ""))["session"], true);
  read_pages(3);
  daemon_.post("/api/profiler/stop");
  read_pages(4);

  EXPECT_EQ(pages_in_hotspots(), 3);
  for (const char* name : {"samples", "hotspots", "capabilities", "state"}) {
    EXPECT_THAT(ask(name).dump(), testing::AllOf(Not(HasSubstr("Private")), Not(HasSubstr(library_.path()))));
  }
  daemon_.post("/api/profiler/reset");
  EXPECT_EQ(ask("hotspots")["hotspots"], Json::array());
}

TEST_F(Live, ACursorRepeatsNothingAndCountsWhatASmallRingLost) {
  daemon_.post("/api/profiler/start", R"({"spans":4,"intervalMs":600000})");
  read_pages(5);
  daemon_.post("/api/profiler/stop");
  const Json first = ask("samples?cursor=0");
  EXPECT_GE(first["missed"], 30);
  EXPECT_EQ(first["missed"].get<std::size_t>() + first["samples"].size(), first["cursor"]);
  // A span that was under way at the stop still ends.
  const Json second = ask("samples?cursor=" + first["cursor"].dump());
  EXPECT_EQ(second["missed"], 0);
  EXPECT_EQ(first["cursor"].get<std::size_t>() + second["samples"].size(), second["cursor"]);
}

TEST_F(Live, ProcessSamplesHoldTheIntervalsPagesAndTheBrowsersFrames) {
  daemon_.put("/api/trace", R"({"on":true})");
  daemon_.post("/api/profiler/start", R"({"intervalMs":50})");
  read_pages(3);
  daemon_.post("/api/client", R"([{"e":"frames","p95":21.5,"dropped":4}])");
  std::map<std::string, double> sums;
  EXPECT_TRUE(eventually([&] {
    sums.clear();
    for (const Json& sample : ask("samples").value("samples", Json())) {
      for (const auto& [name, value] : sample.value("values", std::map<std::string, double>())) sums[name] += value;
    }
    return sums["pages"] == 3 && sums["frameP95"] == 21.5;
  }));
  for (const char* name : {"rss", "threads", "cpu", "pageP95", "readCalls", "readBytes"})
    EXPECT_GT(sums[name], 0) << name;
}

TEST_F(Live, WrongCallsSayWhatIsWrong) {
  EXPECT_THAT(daemon_.put("/api/profiler/mode", R"({"mode":"loud"})").body, HasSubstr("off, signpost or full"));
  EXPECT_THAT(daemon_.post("/api/profiler/start", R"({"intervalMs":0})").body, HasSubstr("intervalMs must be from"));
  EXPECT_EQ(daemon_.post("/api/profiler/start", R"({"spans":"many"})").status, 400);
  EXPECT_EQ(daemon_.get("/api/profiler/samples?cursor=-1").status, 400);
  EXPECT_EQ(daemon_.post("/api/profiler/mark").status, 409);
  EXPECT_EQ(ask("state")["recording"], false);
}

TEST(ProfilerMode, IsKeptAcrossACrashAndFullLogsItsSamples) {
  const Scratch library, data;
  const DaemonOptions options{.library = make_library(library.path()), .data = data.path()};
  Daemon first(options);
  EXPECT_EQ(json_of(first.get("/api/profiler/state"))["mode"], "signpost");
  ASSERT_EQ(first.put("/api/profiler/mode", R"({"mode":"full"})").status, 200);
  first.stop(SIGKILL);

  const Daemon second(options);
  EXPECT_EQ(json_of(second.get("/api/profiler/state"))["mode"], "full");
  second.get("/files/A/1/001.jpg");
  EXPECT_TRUE(second.logs("firstRead"));
}

TEST_F(Live, StoppingASessionEndsItsStreamAfterTheLastSamples) {
  daemon_.post("/api/profiler/start");
  HttpClient listener(daemon_.port());
  listener.send({.target = "/api/profiler/stream"});
  ASSERT_TRUE(has_listeners(1));
  daemon_.post("/api/profiler/mark", R"({"note":"last"})");
  EXPECT_EQ(json_of(daemon_.post("/api/profiler/stop"))["listeners"], 0);

  const Reply reply = listener.receive();
  EXPECT_TRUE(reply.complete);
  EXPECT_EQ(reply.header("Content-Type"), "text/event-stream");
  EXPECT_THAT(reply.body, testing::ContainsRegex("\ndata: .*\"note\":\"last\".*\n\n"));
}

TEST_F(Live, AListenerThatDoesNotReadIsDroppedAndItsRecordingEnds) {
  HttpClient listener(Socket(daemon_.port(), 4096));
  listener.send({.target = "/api/profiler/stream?record=1"});
  ASSERT_TRUE(has_listeners(1));
  EXPECT_EQ(ask("state")["recording"], true);
  EXPECT_TRUE(eventually(
      [&] {
        read_pages(200);
        return ask("state")["listeners"] == 0;
      },
      50s));
  EXPECT_EQ(ask("state")["recording"], false);
}

TEST_F(Live, MetricsPassPromtoolAndAreAllDocumented) {
  NEEDS_PROGRAM("promtool");
  read_pages(3);
  const std::string text = daemon_.get("/metrics").body;
  const Outcome checked = run({"promtool", "check", "metrics"}, {.input = text});
  EXPECT_EQ(checked.status, 0) << checked.err;
  EXPECT_THAT(text, HasSubstr("\npagewarm_page_phase_seconds_count{phase=\"firstRead\"} 3\n"));
  EXPECT_THAT(text, Not(HasSubstr("Private")));

  const std::string page = read_file(PAGEWARM_SOURCE "/docs/live-diagnostics.md");
  for (std::size_t at = 0; (at = text.find("# TYPE ", at)) != std::string::npos;) {
    at += 7;
    const std::string name = text.substr(at, text.find(' ', at) - at);
    EXPECT_NE(page.find("`" + name + "`"), std::string::npos) << name << " is not in docs/live-diagnostics.md";
  }
}

}  // namespace
}  // namespace pagewarm::support
