#include <fmt/format.h>
#include <gmock/gmock.h>

#include <functional>
#include <numeric>

#include "tests/tools/report/verdicts.h"
#include "trace/verdict/blame.h"

namespace pagewarm::report {

namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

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

/// One chapter of sixteen pages, a second apart, as another program reads it.
struct Chapter {
  /// `read` is given each page's number, and says how its read went.
  explicit Chapter(const std::function<trace::Seen(int)>& read, bool is_proxied = false, double service_ms = 3) {
    for (int page = 0; page < 16; ++page) {
      trace::Seen seen = read(page);
      seen.path = "A/1.cbz";
      t += 1000 + service_ms + *seen.ms;
      lines.push_back(line_at(t, seen));
      lines.push_back(line_at(t, trace::PageUsed{.hit = seen.warmed}));
      const double ms = service_ms + *seen.ms + 1;
      if (is_proxied)
        lines.push_back(line_at(t + 1, trace::Request{.status = 200, .ms = ms, .upstream = ms, .image = true}));
    }
  }

  /// With two batches of read-ahead like this one.
  [[nodiscard]] Report with(const trace::Ahead& batch) const {
    return report_of({lines + Lines{line_at(std::midpoint<double>(midnight, t), batch), line_at(t, batch)}});
  }

  Lines lines;
  double t = midnight;
};

TEST(Verdict, OneChapterBesideAServiceIsEnough) {
  const auto cold_read = [](int) { return trace::Seen{.first_ms = 160, .idle_s = 1, .ms = 900}; };
  const auto waking_read = [](int page) {
    return page > 0 ? warm_read(page) : trace::Seen{.first_ms = 4000, .idle_s = 40, .ms = 4010};
  };
  for (const bool is_proxied : {false, true}) {
    SCOPED_TRACE(is_proxied);
    EXPECT_EQ(Chapter(warm_read, is_proxied).with(quick_batch).verdict.cause, Cause::none);
    EXPECT_EQ(Chapter(cold_read, is_proxied).with({.done = 4, .ms = 4000, .first_ms = 90}).verdict.cause,
              Cause::storage);
    EXPECT_EQ(
        Chapter(warm_read, is_proxied, 700).with({.done = 8, .ms = 90, .first_ms = 9, .lookup_ms = 700}).verdict.cause,
        Cause::metadata);
    const Report standby = Chapter(waking_read, is_proxied).with(quick_batch);
    EXPECT_EQ(standby.verdict.cause, Cause::standby);
    ASSERT_EQ(standby.analysis.wake_ups.size(), 1U);
    EXPECT_EQ(standby.analysis.wake_ups[0].path, "A/1.cbz");
  }
}

TEST(Verdict, QuickStorageIsNotBlamedForASlowServiceOrItsSlowClient) {
  const auto thinks_after_the_open = [](int) { return trace::Seen{.first_ms = 700, .idle_s = 1, .ms = 703}; };
  const auto reads_as_its_client_does = [](int) { return trace::Seen{.first_ms = 10, .idle_s = 1, .ms = 900}; };
  EXPECT_EQ(Chapter(warm_read, true, 700).with(quick_batch).verdict.cause, Cause::upstream);
  EXPECT_EQ(Chapter(thinks_after_the_open, true).with(quick_batch).verdict.cause, Cause::upstream);
  EXPECT_EQ(Chapter(thinks_after_the_open).with(quick_batch).verdict.cause, Cause::upstream);
  EXPECT_EQ(Chapter(reads_as_its_client_does).with(quick_batch).verdict.cause, Cause::none);
}

TEST(Verdict, SlowStorageIsNotFastBecauseReadAheadKeepsUp) {
  const auto nearly_warm = [](int page) {
    return trace::Seen{.first_ms = page > 0 ? 90 : 600, .ms = page > 0 ? 92 : 602};
  };
  const Lines batch{line_at(midnight + 2e4, trace::Ahead{.done = 15, .ms = 9000, .first_ms = 600})};
  EXPECT_EQ(verdict_of(Chapter(nearly_warm).lines + batch).cause, Cause::storage);
}

TEST(Verdict, OneSlowReadBehindTheProxyIsNotTwoWakeUps) {
  for (const double idle_s : {0.2, 200.0}) {
    const auto read = [&](int page) {
      return page > 0 ? warm_read(page) : trace::Seen{.first_ms = 700, .idle_s = idle_s, .ms = 1400};
    };
    EXPECT_EQ(Chapter(read, true).with({.done = 8, .ms = 900, .first_ms = 700, .idle_s = 0}).verdict.cause,
              Cause::storage);
  }
}

TEST(Verdict, AServicesQuickReadsDoNotClearTheOnlyLookupThatWasTimed) {
  const Lines batch{line_at(midnight + 9000, trace::Ahead{.done = 14, .ms = 7000, .first_ms = 4, .lookup_ms = 900})};
  EXPECT_EQ(verdict_of(Chapter(warm_read).lines + batch).cause, Cause::metadata);
}

TEST(Verdict, OneHiccupAmongABatchsLookupsIsNotSlowMetadata) {
  trace::Ahead batch = quick_batch;
  batch.lookup_ms = 400;
  EXPECT_EQ(Chapter(warm_read).with(batch).verdict.cause, Cause::none);
}

TEST(Verdict, AStallIsNotStandbyIfALongerPauseEndedInNone) {
  const auto stalls = [](int page) {
    return trace::Seen{.first_ms = page == 0 ? 4000 : 9,
                       .idle_s = page == 0   ? 8
                                 : page == 9 ? 20
                                             : 0,
                       .ms = page == 0 ? 4000 : 9};
  };
  const Report report = Chapter(stalls).with(quick_batch);
  EXPECT_EQ(report.verdict.cause, Cause::none);
  EXPECT_TRUE(report.analysis.wake_ups.empty());
}

TEST(Verdict, AWakeUpThatNobodyWaitedForIsListedAndIsNoTrouble) {
  Chapter chapter(warm_read);
  chapter.lines.push_back(
      line_at(midnight + 8000, trace::Ahead{.done = 9, .ms = 7000, .first_ms = 6000, .idle_s = 900}));
  chapter.lines.push_back(line_at(midnight + 7000, trace::Deck{.action = "hid", .chapter = "A/2.cbz", .ms = 6000}));
  const Report report = chapter.with(quick_batch);
  EXPECT_EQ(report.verdict.cause, Cause::none);
  EXPECT_THAT(report_text(report, {}), testing::ContainsRegex("6.0 s, hidden +read-ahead +A/2.cbz"));
}

TEST(Verdict, StandbyAdvisesTheSettingThatTheDaemonLacks) {
  const auto advice = [](Cause cause, std::optional<verdict::Setup> setup) {
    Analysis analysis = report_of({plant({.cause = cause})}).analysis;
    analysis.setup = setup;
    return joined(verdict_on(analysis).advice);
  };
  const auto key = HasSubstr("docs/servers.md"), waking = HasSubstr("--wake-disks"), room = HasSubstr("deck is full");
  EXPECT_THAT(advice(Cause::standby, verdict::Setup{}), AllOf(key, Not(waking), Not(room)));
  EXPECT_THAT(advice(Cause::standby, verdict::Setup{.has_servers = true, .is_deck_full = true}),
              AllOf(Not(key), waking, room));
  for (const std::string& text : {advice(Cause::standby, verdict::Setup{.has_servers = true, .wakes_disks = true}),
                                  advice(Cause::standby, std::nullopt), advice(Cause::storage, verdict::Setup{})}) {
    EXPECT_THAT(text, Not(AnyOf(key, waking, room)));
  }
}

TEST(Verdict, PagesThatFailAreNeverFast) {
  const auto failures = [](int count, const trace::Request& request) {
    Lines lines;
    for (int i = 0; i < count; ++i) lines.push_back(line_at(midnight + 4e6 + i * 1000, request));
    return lines;
  };
  const trace::Request bad_gateway{.status = 502, .ms = 1, .access = 0.1};
  const Report all = report_of({failures(30, bad_gateway)});
  EXPECT_EQ(all.verdict.summary, "30 of 30 page loads failed.");
  EXPECT_EQ(all.analysis.figures[Series::server_total].count(), 0U);
  EXPECT_EQ(verdict_of(failures(30, {.status = 404, .ms = 1, .access = 0.1})).cause, Cause::failing);
  EXPECT_EQ(verdict_of(failures(30, {.status = 500, .ms = 1, .upstream = 1})).cause, Cause::failing);
  EXPECT_EQ(verdict_of(plant({}) + failures(30, bad_gateway)).cause, Cause::failing);
  EXPECT_EQ(verdict_of(failures(30, {.status = 504, .ms = 6e4, .access = 0.1, .stat = 1, .open = 2})).cause,
            Cause::storage);
  EXPECT_EQ(verdict_of(Lines(30, line_at(midnight, trace::Ahead{.failed = 3}))).cause, Cause::failing);

  const Report few = report_of({plant({}) + failures(2, bad_gateway)});
  EXPECT_EQ(few.verdict.cause, Cause::none);
  EXPECT_THAT(few.verdict.summary, HasSubstr("2 loads failed"));
  EXPECT_EQ(few.verdict.mood(), Mood::mixed);
}

TEST(Verdict, RepeatsTheLatestThatTheDaemonSaidOfEachMount) {
  const auto said = [](double ms, const trace::MountState& state) { return Lines{line_at(midnight + ms, state)}; };
  const Lines stuck = said(1, {.point = "/nas", .stuck = true}), slow = plant({.cause = Cause::storage});
  EXPECT_EQ(verdict_of(plant({}) + stuck).cause, Cause::failing);
  EXPECT_EQ(verdict_of(said(2, {.point = "/nas"}) + plant({}) + stuck).cause, Cause::none);
  EXPECT_THAT(verdict_of(slow + stuck).summary, testing::StartsWith("/nas has stopped answering. "));
  EXPECT_THAT(verdict_of(slow + said(1, {.point = "/nas", .advice = "/nas keeps nothing"})).advice,
              testing::ElementsAre("/nas keeps nothing", HasSubstr("On the NAS")));
}

TEST(Verdict, TheHitRateIsTheDaemonsOwnOrIsMarkedOrLeftOut) {
  const Lines cached = plant({.optional_fields = true, .warmed = 1});
  const Lines batch{line_at(midnight, quick_batch)};
  const Lines pages{line_at(midnight, trace::PageUsed{.hit = true}), line_at(midnight, trace::PageUsed{.hit = false})};
  EXPECT_THAT(report_text(report_of({cached}), {}), Not(HasSubstr("hit rate")));
  EXPECT_THAT(report_text(report_of({cached + batch}), {}), HasSubstr("hit rate at most 100%"));
  EXPECT_THAT(report_text(report_of({cached + batch + pages}), {}),
              testing::AllOf(HasSubstr("hit rate 50%"), HasSubstr("1 of 2 pages (50%) ready in time")));
}

TEST(Verdict, TheChanceOfAClusterIsFishers) {
  // The lady tasting tea: 1 in 70 for all four cups, and 17 in 70 for three or more.
  EXPECT_NEAR(chance_of({{4, 4}, {4, 0}}), 1.0 / 70, 1e-9);
  EXPECT_NEAR(chance_of({{4, 3}, {4, 1}}), 17.0 / 70, 1e-9);
}

}  // namespace
}  // namespace pagewarm::report
