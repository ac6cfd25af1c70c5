#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "daemon/monitor/event_ingest.h"
#include "daemon/monitor/metrics.h"
#include "daemon/monitor/recent.h"
#include "daemon/monitor/tracing.h"
#include "tests/support/scratch.h"

namespace pagewarm::monitor {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

/// Milliseconds, of the phases that were counted at all.
std::vector<std::optional<long>> phases_in(const Counters& counters) {
  std::vector<std::optional<long>> times;
  times.reserve(counters.phases.size());
  for (const Buckets& phase : counters.phases) {
    times.push_back(phase.counts == Buckets().counts ? std::nullopt : std::optional(std::lround(phase.seconds * 1000)));
  }
  return times;
}

TEST(Counters, EachPhaseStandsByItselfAndTheClientsDelayIsNotTheStorages) {
  Counters counters;
  counters.take(
      {.event = trace::Request{
           .status = 200, .ms = 130, .access = 1, .stat = 3, .open = 6, .first = 10, .read_end = 110, .net_wait = 90}});
  EXPECT_THAT(phases_in(counters), ElementsAre(1, 2, 3, 4, 30, 90, std::nullopt));
}

TEST(Counters, ATimeOutIsChargedToItsPhaseAndLaterPhasesAreNotZero) {
  const auto phases_of = [](std::int64_t status, double ms) {
    Counters counters;
    counters.take({.event = trace::Request{.status = status, .ms = ms, .access = 1, .stat = 3, .net_wait = 0}});
    return phases_in(counters);
  };
  EXPECT_THAT(phases_of(504, 9000), ElementsAre(1, 2, 8997, std::nullopt, std::nullopt, 0, std::nullopt));
  EXPECT_THAT(phases_of(304, 4), ElementsAre(1, 2, std::nullopt, std::nullopt, std::nullopt, 0, std::nullopt));
}

TEST(Counters, CountWhileTheTraceIsOffAndLeaveOutAnotherServicesEvents) {
  trace::Tracer tracer;
  Counters counters;
  tracer.add_sink(std::bind_front(&Counters::take, &counters));
  tracer.write(trace::Request{.status = 200, .bytes = 5});
  tracer.write_at(tracer.now(), trace::Request{.status = 200, .bytes = 70}, "komga");
  tracer.write(trace::Probe{.error = "away"});
  EXPECT_EQ(counters.bytes, 5U);
  EXPECT_EQ(counters.probe_errors, 1U);
  EXPECT_THAT(tracer.take_lines(), testing::IsEmpty());
}

TEST(Requests, TheMaskCoversThePathAndMeasuringIsNotMeasured) {
  trace::Tracer tracer;
  tracer.set_on(true);
  const http::Phases proxied{.upstream = 5ms, .image = true}, none;
  const http::Request page{.method = "GET", .path = "/opds/secret/1"}, poll{.route = "/_pagewarm/client"};
  write_request(tracer,
                {.request = page, .phases = proxied, .mask = [](std::string_view) { return std::string("/masked"); }});
  write_request(tracer, {.request = poll, .phases = none});

  EXPECT_THAT(tracer.take_lines(),
              ElementsAre(HasSubstr("trace"), AllOf(HasSubstr(R"("path":"/masked")"),
                                                    HasSubstr(R"("netWait":0,"upstream":5,"image":true)"))));
}

TEST(Counters, APageThatFailsAtOnceIsNoQuickPage) {
  Counters counters;
  counters.take({.event = trace::Request{.status = 502, .ms = 1, .access = 0}});
  EXPECT_EQ(counters.by_status_class[4], 1U);
  EXPECT_THAT(counters.pages.counts, testing::Each(0U));
}

TEST(RecentPast, AUserSeesOnlyTheNamesOfWhatTheyRead) {
  const auto path_for = [](const Viewer& viewer, const auto& event) {
    return std::get<std::remove_cvref_t<decltype(event)>>(as_seen_by({.event = event}, viewer).event).path;
  };
  const Viewer owner, ana{"ana", true}, ben{"ben"};
  const trace::Request bens{.path = "A", .ms = 7, .bytes = 4321, .user = "ben"},
      turned_away{.path = "A", .status = 401};
  const trace::Request proxied{.path = "A", .upstream = 1};
  const trace::Seen neighbours{.path = "A"};
  for (const auto& [viewer, expected] : {std::pair{owner, "A A A A"}, {ana, "  A A"}, {ben, "A   "}}) {
    EXPECT_EQ(fmt::format("{} {} {} {}", path_for(viewer, bens), path_for(viewer, turned_away),
                          path_for(viewer, proxied), path_for(viewer, neighbours)),
              expected);
  }
  const auto hidden = std::get<trace::Request>(as_seen_by({.event = bens}, ana).event);
  EXPECT_EQ(std::tuple(hidden.ms, hidden.bytes, hidden.user), std::tuple(7, 0, std::nullopt));
  EXPECT_EQ(std::get<trace::Ahead>(as_seen_by({.event = trace::Ahead{.tag = "A"}}, ana).event).tag, "");
}

TEST(RecentPast, ADownloadThatOutlastsItsUserIsNotShownToTheNextOfThatName) {
  const auto path_after = [](double ms) {
    const trace::Line line{.t = 9000, .event = trace::Request{.path = "A", .ms = ms, .user = "ben"}};
    return std::get<trace::Request>(as_seen_by(line, {.user = "ben", .named_since = 5000}).event).path;
  };
  EXPECT_EQ(path_after(3000), "A");
  EXPECT_EQ(path_after(6000), "");
}

TEST(RecentPast, SomebodyElsesFilmIsNoSlowPage) {
  const trace::Request film{.path = "A/1.MKV", .ms = 3e6, .access = 1, .first = 5, .net_wait = 2.9e6, .user = "ben"};
  const auto hidden = std::get<trace::Request>(as_seen_by({.event = film}, {"ana"}).event);
  EXPECT_EQ(std::tuple(hidden.path, hidden.ms, hidden.net_wait), std::tuple("", 5, 0));

  Counters counters;
  counters.take({.event = film});
  EXPECT_DOUBLE_EQ(counters.pages.seconds, 0.005);
}

TEST(RateLimit, EachSenderHasABurstThatRefillsAtTheRate) {
  RateLimit limit({.per_second = 10, .burst = 50}, {.per_second = 100, .burst = 80});
  const TimePoint start(1h);
  limit.spend("ana", 50, start);
  EXPECT_EQ(limit.allowance("ana", start), 0U);
  EXPECT_EQ(limit.allowance("ben", start), 30U);
  EXPECT_EQ(limit.allowance("ana", start + 2s), 20U);
  EXPECT_EQ(limit.allowance("ana", start + 1h), 50U);
}

TEST(RateLimit, ManySendersDoNotMakeItForgetTheBusiestSender) {
  RateLimit limit({.per_second = 10, .burst = 50}, {.per_second = 1000, .burst = 10'000});
  const TimePoint now(1h);
  limit.spend("ana", 50, now);
  for (std::size_t other = 0; other < 2 * RateLimit::max_senders; ++other) limit.spend(std::to_string(other), 1, now);
  EXPECT_EQ(limit.allowance("ana", now), 0U);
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
  for (const Duration time : {300ms, 301ms, 99'399ms}) readings.counters.pages.add(time);
  readings.status.storage = {{.point = "/mnt/secret", .stuck = 2}, {.stuck = 3}};
  const std::string text = metrics_text(readings, profiler::read_process("/no/such/file"));

  for (const char* line : {"pagewarm_page_seconds_bucket{le=\"0.1\"} 0", "pagewarm_page_seconds_bucket{le=\"0.3\"} 1",
                           "pagewarm_page_seconds_bucket{le=\"30\"} 2", "pagewarm_page_seconds_bucket{le=\"+Inf\"} 3",
                           "pagewarm_page_seconds_sum 100", "pagewarm_stuck_workers 5", "pagewarm_ready 0"}) {
    EXPECT_THAT(text, HasSubstr("\n" + std::string(line) + "\n"));
  }
  EXPECT_THAT(text, AllOf(Not(HasSubstr("secret")), Not(HasSubstr("process_resident"))));
}

}  // namespace
}  // namespace pagewarm::monitor
