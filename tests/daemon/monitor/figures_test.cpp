#include <gmock/gmock.h>

#include "daemon/monitor/capabilities.h"
#include "daemon/monitor/metrics.h"
#include "daemon/monitor/requests.h"
#include "daemon/monitor/samples.h"
#include "tests/support/scratch.h"

namespace pagewarm::monitor {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

TEST(PhaseTimes, EachPhaseStandsByItselfAndTheClientsDelayIsNotTheStorages) {
  const http::Request request;
  const http::Phases at{.access = 1ms, .stat = 3ms, .open = 6ms, .first = 10ms, .read_end = 110ms};
  EXPECT_THAT(phase_times({.request = request, .phases = at, .total = 130ms, .net_wait = 90ms}),
              ElementsAre(1ms, 2ms, 3ms, 4ms, 30ms, 90ms, std::nullopt));
}

TEST(PhaseTimes, ATimeOutIsChargedToItsPhaseAndLaterPhasesAreNotZero) {
  const http::Request request;
  const http::Phases at{.access = 1ms, .stat = 3ms};
  EXPECT_THAT(phase_times({.request = request, .phases = at, .status = 504, .total = 9s}),
              ElementsAre(1ms, 2ms, 8997ms, std::nullopt, std::nullopt, 0ms, std::nullopt));
  EXPECT_THAT(phase_times({.request = request, .phases = at, .status = 304, .total = 4ms}),
              ElementsAre(1ms, 2ms, std::nullopt, std::nullopt, std::nullopt, 0ms, std::nullopt));
}

TEST(Requests, TheMaskCoversThePathAndMeasuringIsNotMeasured) {
  trace::Tracer tracer;
  tracer.set_on(true);
  Requests requests(tracer);
  const http::Phases proxied{.upstream = 5ms, .image = true}, none;
  const http::Request page{.method = "GET", .path = "/opds/secret/1"}, poll{.route = "/_pagewarm/client"};
  requests.observe(
      {.request = page, .phases = proxied, .mask = [](std::string_view) { return std::string("/masked"); }});
  requests.observe({.request = poll, .phases = none});

  EXPECT_THAT(tracer.take_lines(),
              ElementsAre(HasSubstr("trace"), AllOf(HasSubstr(R"("path":"/masked")"),
                                                    HasSubstr(R"("netWait":0,"upstream":5,"image":true)"))));
  EXPECT_EQ(requests.take_page_times().count(), 1U);
}

TEST(Hotspots, AreTheTwentyWithTheHighestP95) {
  std::vector<trace::PointTotals> totals(25);
  for (std::size_t point = 0; point < totals.size(); ++point) {
    totals[point].bytes = point;
    for (int run = 0; run < 99; ++run) totals[point].durations.add(point * 10ms);
  }
  totals[0].durations.add(1h);
  const std::vector<api::Hotspot> top = hotspots_among(totals).hotspots;
  ASSERT_EQ(top.size(), 20U);
  EXPECT_EQ(top.front().bytes, 24U);
  EXPECT_NEAR(top.front().p95, 240, 8);
  EXPECT_EQ(top.back().bytes, 5U);
}

TEST(Capabilities, OneThatFailsIsLeftOutWithItsReasonAndTheRestGoOn) {
  const support::Scratch scratch;
  support::write_file(scratch / "status", "Name:\tpagewarmd\nThreads:\t3\n");
  const api::Capabilities found = find_capabilities({}, {.unknown = 4}, true, {scratch / "status", scratch / "none"});

  EXPECT_THAT(found.available, AllOf(Contains("threads"), Contains("cpu"), Not(Contains("rss"))));
  EXPECT_THAT(found.unavailable, AllOf(Contains(FieldsAre("rss", HasSubstr("VmRSS"))),
                                       Contains(FieldsAre("signposts", HasSubstr("uprobe"))),
                                       Contains(FieldsAre("residency", HasSubstr("does not tell")))));
}

TEST(Metrics, BucketsAreCumulativeMountsAreAddedUpAndAFailedFigureIsLeftOut) {
  Readings readings;
  for (const Duration time : {300ms, 301ms, 99'399ms}) readings.requests.pages.add(time);
  readings.status.storage = {{.point = "/mnt/secret", .stuck = 2}, {.stuck = 3}};
  const std::string text = metrics_text(readings, read_process("/no/such/file"));

  for (const char* line : {"pagewarm_page_seconds_bucket{le=\"0.1\"} 0", "pagewarm_page_seconds_bucket{le=\"0.3\"} 1",
                           "pagewarm_page_seconds_bucket{le=\"30\"} 2", "pagewarm_page_seconds_bucket{le=\"+Inf\"} 3",
                           "pagewarm_page_seconds_sum 100", "pagewarm_stuck_workers 5", "pagewarm_ready 0"}) {
    EXPECT_THAT(text, HasSubstr("\n" + std::string(line) + "\n"));
  }
  EXPECT_THAT(text, AllOf(Not(HasSubstr("secret")), Not(HasSubstr("process_resident"))));
}

}  // namespace
}  // namespace pagewarm::monitor
