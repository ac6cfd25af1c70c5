#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/tools/report/planted.h"
#include "trace/verdict/blame.h"

namespace pagewarm::report {

void PrintTo(Cause cause, std::ostream* out) { *out << name_of(cause); }

namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

Verdict verdict_of(const Lines& lines) { return report_of({lines}).verdict; }

Lines only(Lines lines, std::string_view text, bool wanted = true) {
  std::erase_if(lines, [&](const std::string& line) { return (line.find(text) != std::string::npos) != wanted; });
  return lines;
}

Lines without(Lines lines, std::string_view text) { return only(std::move(lines), text, false); }

/// Seeds also vary how long and how frequent the delays are, and what else is in the trace.
void expect_each_cause_found(Mode mode, std::initializer_list<Cause> causes) {
  for (const Cause cause : causes) {
    for (unsigned seed = 0; seed < 12; ++seed) {
      const Verdict verdict = verdict_of(plant({.cause = cause,
                                                .seed = seed,
                                                .mode = mode,
                                                .share = std::array{0.12, 0.3, 0.6, 1.0}[seed % 4],
                                                .delay_ms = std::array{450.0, 900.0, 2000.0}[seed % 3],
                                                .outliers = seed % 5 == 0 ? 2 : 0,
                                                .only_browser_sees_network = seed % 2 == 0,
                                                .innocent_lag = seed % 5 == 1,
                                                .optional_fields = seed >= 6}));
      EXPECT_EQ(verdict.cause, cause) << "seed " << seed << ": " << verdict.summary;
      EXPECT_FALSE(verdict.advice.empty());
    }
  }
}

TEST(Verdict, NamesEachCauseThatItsOwnServerSees) {
  expect_each_cause_found(Mode::serve, {Cause::none, Cause::storage, Cause::standby, Cause::metadata, Cause::scan,
                                        Cause::network, Cause::browser_queue, Cause::event_loop});
}

TEST(Verdict, NamesEachCauseBehindAProxy) {
  expect_each_cause_found(Mode::proxy, {Cause::none, Cause::storage, Cause::standby, Cause::network, Cause::upstream});
}

TEST(Verdict, NamesEachCauseFromProbesAndReadAheadAlone) {
  expect_each_cause_found(Mode::watch, {Cause::none, Cause::storage, Cause::standby});
}

TEST(Verdict, NamesASecondCauseOnlyWhenThereIsOne) {
  for (const auto& [first, second] : {std::pair{Cause::storage, Cause::network},
                                      {Cause::network, Cause::metadata},
                                      {Cause::metadata, Cause::browser_queue},
                                      {Cause::storage, Cause::event_loop}}) {
    const Verdict mixed =
        verdict_of(plant({.cause = first, .share = 0.14, .loads_per_session = 250, .second = second}));
    EXPECT_EQ(mixed.cause, first);
    EXPECT_EQ(mixed.second.value_or(CauseShare{}).cause, second) << mixed.summary;
    EXPECT_FALSE(verdict_of(plant({.cause = first, .outliers = 2})).second);
  }
}

TEST(Verdict, AHandfulOfWakesIsStandbyThoughEveryPercentileIsFine) {
  const Report report = report_of({plant({.cause = Cause::standby, .loads_per_session = 600, .outliers = 4})});
  EXPECT_LT(report.analysis.figures[Series::server_total].percentile(0.99), 300);
  EXPECT_EQ(report.verdict.cause, Cause::standby);
  for (const char* nas : {"Synology", "QNAP", "TrueNAS", "Unraid"})
    EXPECT_THAT(report.verdict.advice, Contains(HasSubstr(nas)));
}

TEST(Verdict, LongReadsThatFollowNoIdlePeriodAreNotStandby) {
  const Verdict verdict = verdict_of(plant({.cause = Cause::storage, .share = 0.06, .delay_ms = 5000}));
  EXPECT_EQ(verdict.cause, Cause::storage);
  EXPECT_FALSE(verdict.second);
}

TEST(Verdict, OneSlowLoadAtTheVeryStartOfATraceProvesNothing) {
  const Lines lines = plant({.cause = Cause::standby, .sessions = 1, .loads_per_session = 200});
  EXPECT_EQ(verdict_of(without(lines, R"("k":"trace")")).cause, Cause::none);
  EXPECT_EQ(verdict_of(lines).cause, Cause::standby);
  EXPECT_EQ(verdict_of(lines).confidence, "low");
}

TEST(Verdict, AScanThatCoversEverythingIsNotBlamed) {
  const Verdict verdict =
      verdict_of(plant({.cause = Cause::storage}) + Lines{line_at(midnight + 2e7, trace::Scan{"foreign", 2e7})});
  EXPECT_EQ(verdict.cause, Cause::storage);
  EXPECT_THAT(verdict.evidence, Contains(HasSubstr("cannot be told")));
}

TEST(Verdict, OneClientThatFellAsleepDoesNotOutweighEverythingElse) {
  const trace::Request asleep{.path = "/files/x.jpg", .ms = 600'000, .access = 1, .net_wait = 599'990};
  EXPECT_EQ(verdict_of(plant({.cause = Cause::storage}) + Lines{line_at(midnight + 9e6, asleep)}).cause,
            Cause::storage);
}

TEST(Verdict, NeedsTwentyLoadsProbesAndBatchesTogether) {
  const Lines loads =
      without(plant({.cause = Cause::storage, .share = 1, .sessions = 1, .loads_per_session = 19}), R"("nas")");
  const Verdict too_few = verdict_of(loads);
  EXPECT_EQ(too_few.cause, Cause::insufficient_data);
  EXPECT_EQ(too_few.loads, 19);
  EXPECT_THAT(too_few.advice, Contains(HasSubstr("trace.on")));
  EXPECT_EQ(verdict_of(loads + Lines{line_at(midnight, trace::Ahead{})}).cause, Cause::storage);
  EXPECT_EQ(verdict_of({}).cause, Cause::insufficient_data);
}

TEST(Verdict, CorrelatesOnlyWithinOneMachineAndSource) {
  for (const auto& [cause, kind] : {std::pair{Cause::scan, R"("k":"scan")"}, {Cause::event_loop, R"("k":"loop")"}}) {
    const Lines own = plant({.cause = cause}), other = plant({.cause = cause, .source = "komga"});
    EXPECT_EQ(verdict_of(other).cause, cause);
    EXPECT_NE(verdict_of(without(own, kind) + only(other, kind)).cause, cause);
    EXPECT_NE(report_of({without(own, kind), only(own, kind)}).verdict.cause, cause);
  }
}

TEST(Verdict, ABusyHealthyMachineHidesNeitherAnothersIdlePeriodNorItsSlowLoads) {
  const Lines healthy = plant({.sessions = 1, .loads_per_session = 3200});
  for (const Cause cause : {Cause::standby, Cause::metadata}) {
    const Verdict verdict = report_of({healthy, plant({.cause = cause})}).verdict;
    EXPECT_EQ(verdict.cause, cause);
    EXPECT_EQ(verdict.loads, 3380);
    EXPECT_THAT(verdict.evidence.front(), HasSubstr("machine2"));
  }
}

TEST(Verdict, SaysWhenReadAheadAlreadyHidesSlowStorage) {
  const auto summary = [](double warmed) {
    return verdict_of(plant({.cause = Cause::storage,
                             .mode = Mode::watch,
                             .share = 0,
                             .optional_fields = true,
                             .warmed = warmed}))
        .summary;
  };
  EXPECT_THAT(summary(0.95), HasSubstr("already hides"));
  EXPECT_THAT(summary(0.3), Not(HasSubstr("already hides")));
}

TEST(Verdict, SaysWhenProbesKeptTheDisksAwakeAndHowToLook) {
  Lines lines = plant({});
  EXPECT_THAT(verdict_of(lines).evidence, Not(Contains(HasSubstr("standby"))));
  for (int minute = 0; minute < 200; ++minute)
    lines.push_back(line_at(midnight + minute * 6e4, trace::Probe{1, 12, 20}));
  EXPECT_THAT(verdict_of(lines).evidence, Contains(HasSubstr("standby could not be seen")));
  EXPECT_THAT(verdict_of(lines).advice, Contains(HasSubstr("--probe-seconds 0")));
}

TEST(Verdict, DisksThatAnotherProgramWakesBeforeReadAheadStartsAreStandby) {
  for (const double between_visits_ms : {5e4, 8.64e7}) {
    Lines lines;
    for (int chapter = 0; chapter < 24; ++chapter) {
      const int visit = chapter / 6;
      const double t = midnight + visit * between_visits_ms + chapter * 1000;
      if (chapter % 6 == 0)
        lines.push_back(line_at(t, trace::Seen{.path = "A/1.cbz", .first_ms = visit > 0 ? 6000 : 9}));
      lines.push_back(line_at(t + 400, trace::Ahead{.done = 30, .ms = 350, .first_ms = 16, .idle_s = 0.03}));
    }
    EXPECT_EQ(verdict_of(lines).cause, Cause::standby) << between_visits_ms;
  }
}

TEST(Verdict, ProbesThatAllFailAreNotFastStorage) {
  Lines lines;
  for (int i = 0; i < 30; ++i)
    lines.push_back(line_at(midnight + i * 6e4, trace::Probe{.error = "input/output error"}));
  EXPECT_EQ(verdict_of(lines).cause, Cause::storage);
}

TEST(Verdict, ASlowServiceIsBlamedForWarmFilesEvenOnSlowStorage) {
  const Lines slow_probes = only(plant({.cause = Cause::storage}), R"("nas")");
  const Lines lines =
      without(plant({.cause = Cause::upstream, .mode = Mode::proxy, .warmed = 1}), R"("nas")") + slow_probes;
  EXPECT_EQ(verdict_of(lines).cause, Cause::upstream);
  EXPECT_EQ(verdict_of(lines).confidence, "high");
  EXPECT_EQ(verdict_of(without(without(lines, R"("seen")"), R"("ahead")")).confidence, "low");
}

TEST(Verdict, ACallThatOpensAChapterIsALoadAndAnOpenStreamIsNot) {
  Lines lines{line_at(midnight + 1e5, trace::Request{.path = "/sse", .ms = 1e5, .upstream = 2, .image = false})};
  for (int i = 0; i < 20; ++i) {
    const double t = midnight + i * 4000.0;
    lines.push_back(line_at(t + 50, trace::Seen{"A/1.cbz", false}));
    lines.push_back(line_at(t + 900, trace::Request{.path = "/api/reader/chapter-info", .ms = 900, .upstream = 899}));
    lines.push_back(line_at(t + 2000, trace::Request{.path = "/api/users/me", .ms = 5, .upstream = 4}));
    lines.push_back(line_at(t + 3000, trace::Probe{1, 400, 420}));
  }
  EXPECT_EQ(verdict_of(lines).loads, 20);
  EXPECT_EQ(verdict_of(lines).cause, Cause::storage);
}

TEST(Verdict, ABrowsersTimingJoinsItsOwnLoadWhenReadersShareAPage) {
  Lines lines;
  for (int i = 0; i < 30; ++i) {
    const double t = midnight + i * 10'000.0;
    lines.push_back(
        line_at(t, trace::Request{.path = "/files/a b.jpg", .ms = 900, .access = 0, .stat = 1, .first = 899}));
    lines.push_back(line_at(t + 1000, trace::Request{.path = "/files/a b.jpg", .ms = 10, .access = 0, .stat = 2}));
    lines.push_back(
        line_at(t + 1500, trace::Resource{.path = "http://nas/files/a%20b.jpg?v=1", .total = 910, .server = 1}));
  }
  const Verdict verdict = verdict_of(lines);
  EXPECT_EQ(verdict.slow, 30);
  EXPECT_EQ(verdict.cause, Cause::storage);
  EXPECT_FALSE(verdict.second);
}

TEST(Verdict, TheChanceOfAClusterIsFishers) {
  // The lady tasting tea: 1 in 70 for all four cups, and 17 in 70 for three or more.
  EXPECT_NEAR(chance_of({{4, 4}, {4, 0}}), 1.0 / 70, 1e-9);
  EXPECT_NEAR(chance_of({{4, 3}, {4, 1}}), 17.0 / 70, 1e-9);
}

}  // namespace
}  // namespace pagewarm::report
