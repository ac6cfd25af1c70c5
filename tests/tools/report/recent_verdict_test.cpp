#include <gmock/gmock.h>

#include "tests/tools/report/verdicts.h"

// The verdict on the last hour, as it changes while reading goes on.
namespace pagewarm::report {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

/// As the daemon judges its last hour.
Verdict recent_verdict_of(const Lines& lines) {
  const std::string text = joined(lines);
  trace::Chunk chunk{{text.begin(), text.end()}, text.size()};
  chunk.bytes.resize(chunk.size + trace::Chunk::padding);
  return verdict_on(analyse_recent([&](const LineSink& sink) { trace::LineParser(sink).parse(chunk); }, false));
}

trace::Request page_load(double ms, std::string_view cache, double idle_s = 1) {
  return {
      .status = 200, .ms = ms, .access = 0, .first = ms, .read_end = ms, .disk = ms, .cache = cache, .idle_s = idle_s};
}

/// Two seconds apart, from `first_s` seconds after midnight.
Lines repeated(int count, double first_s, const auto& event) {
  Lines lines;
  for (int i = 0; i < count; ++i) lines.push_back(line_at(midnight + (first_s + 2 * i) * 1000, event));
  return lines;
}

TEST(Verdict, OneWakeUpThatSomeoneWaitedForIsStandbyWhateverElseWasRead) {
  const std::array others{
      Lines{},
      repeated(40, 1100, page_load(3, "warm")),
      repeated(40, 1100, warm_read(0)),
      repeated(3, 1100, trace::Seen{.first_ms = 450, .idle_s = 1}),
      repeated(40, 1100, trace::Ahead{.done = 9, .ms = 900, .first_ms = 450, .idle_s = 1}),
      repeated(30, 1100, quick_batch) + repeated(1, 1300, trace::Seen{.first_ms = 1100, .idle_s = 0})};
  for (const double idle_s : {11, 75, 900}) {
    const Lines own_read_20_ms_sooner =
        repeated(1, 1000.98, trace::Ahead{.done = 3, .ms = 7000, .first_ms = 6010, .idle_s = idle_s});
    for (const Lines& wait :
         {repeated(1, 1000, trace::Seen{.path = "A.m4b", .first_ms = 6000, .idle_s = idle_s}),
          repeated(1, 1000, page_load(6000, "cold", idle_s)), repeated(1, 1000, page_load(6000, "warm", idle_s))}) {
      for (const Lines& other : others) {
        for (const Lines& lines : {wait + other, wait + other + own_read_20_ms_sooner}) {
          SCOPED_TRACE(wait.front() + lines.back());
          const Report report = report_of({lines});
          EXPECT_EQ(report.verdict.cause, Cause::standby) << report.verdict.summary;
          EXPECT_THAT(report.verdict.evidence, Contains(HasSubstr("1 of 1 first read")));
          ASSERT_EQ(report.analysis.wake_ups.size(), 1U);
          EXPECT_FALSE(report.analysis.wake_ups[0].hidden);
          EXPECT_NE(woken_by(report.analysis.wake_ups[0]), "read-ahead");
          EXPECT_EQ(recent_verdict_of(lines).cause, Cause::standby);
        }
      }
    }
  }
}

TEST(Verdict, AWaitAfterAPauseIsNoWakeUpWhereSuchWaitsAreUsual) {
  const Lines after_a_pause = repeated(1, 0, page_load(2500, "cold", 900));
  Lines stalls;
  for (int i = 1; i <= 6; ++i)
    stalls = stalls + repeated(1, 20 * i, page_load(2500, "cold")) + repeated(3, 20 * i + 4, page_load(9, "cold"));
  EXPECT_EQ(verdict_of(after_a_pause + stalls).cause, Cause::storage);
  EXPECT_FALSE(verdict_of(after_a_pause + stalls).second);
  EXPECT_EQ(verdict_of(after_a_pause + repeated(30, 10, page_load(900, "cold"))).cause, Cause::storage);
}

TEST(Verdict, AnOutageAfterAPauseIsNoWakeUp) {
  trace::Request timed_out = page_load(5000, "cold", 900);
  timed_out.status = 504;
  EXPECT_EQ(recent_verdict_of(repeated(1, 0, timed_out)).cause, Cause::failing);
  EXPECT_EQ(recent_verdict_of(repeated(1, 0, page_load(200'000, "cold", 900))).cause, Cause::insufficient_data);
}

TEST(Verdict, SlowStorageThatReadAheadHidesIsOneStoryAsReadingGoesOn) {
  for (const int first_pages : {1, 2, 4}) {
    for (const int ready : {9, 15, 19, 20, 40, 400}) {
      const Verdict verdict = recent_verdict_of(
          repeated(first_pages, 0, page_load(700, "cold")) + repeated(first_pages, 0, trace::PageUsed{.hit = false}) +
          repeated(1 + ready / 8, 9, trace::Ahead{.done = 8, .ms = 4000, .first_ms = 420, .idle_s = 0}) +
          repeated(ready, 10, page_load(2, "warm")) + repeated(ready, 10, trace::PageUsed{.hit = true}));
      SCOPED_TRACE(verdict.summary);
      EXPECT_EQ(verdict.cause, Cause::storage);
      EXPECT_EQ(verdict.headline, "The storage is slow, but read-ahead hides it");
      EXPECT_THAT(verdict.advice, testing::ElementsAre(HasSubstr("only for the first pages")));
    }
  }
}

TEST(Verdict, ReadAheadIsBlamedOnlyForMissesBeyondAReadersFirstPages) {
  const auto advice_at = [](int hits, int misses) {
    return recent_verdict_of(repeated(30, 0, page_load(700, "cold")) + repeated(hits, 0, trace::PageUsed{.hit = true}) +
                             repeated(misses, 0, trace::PageUsed{.hit = false}))
        .advice;
  };
  for (const auto& [hits, misses] : {std::pair{20, 0}, {3, 6}})
    EXPECT_THAT(advice_at(hits, misses), testing::ElementsAre(HasSubstr("only for the first pages")));
  EXPECT_THAT(advice_at(20, 15), Contains(HasSubstr("Read-ahead had only 57% of the pages ready.")));
}

TEST(Verdict, SaysWhenTroubleIsOverAndWhenItWas) {
  const trace::Request slow_client{.status = 200, .ms = 900, .access = 0, .read_end = 1, .net_wait = 899};
  for (const auto& [bad, cause] : {std::pair{trace::Request{.status = 502, .ms = 1, .access = 0}, Cause::failing},
                                   {page_load(900, "cold"), Cause::storage},
                                   {slow_client, Cause::network}}) {
    const Lines trouble = repeated(10, 100, bad), cured = trouble + repeated(5, 200, page_load(9, "cold"));
    const Verdict during = recent_verdict_of(trouble + repeated(1, 200, page_load(9, "cold")));
    EXPECT_EQ(std::tuple(during.cause, during.mood()), std::tuple(cause, Mood::unwell));
    const Verdict after = recent_verdict_of(cured);
    EXPECT_EQ(std::tuple(after.cause, after.mood()), std::tuple(cause, Mood::mixed));
    EXPECT_THAT(after.headline, HasSubstr("for a while"));
    EXPECT_EQ(after.over.value_or(Spell{}).from, midnight + 100'000 - std::lround(bad.ms));
    EXPECT_EQ(after.over.value_or(Spell{}).to, midnight + 118'000);
    EXPECT_THAT(summary_text(after), testing::EndsWith(" to 2026-10-29 00:01:58 UTC."));
    EXPECT_FALSE(recent_verdict_of(cured + repeated(1, 300, bad)).over);
  }
}

TEST(Verdict, NeitherLuckNorCachedPagesEndTrouble) {
  EXPECT_FALSE(
      recent_verdict_of(repeated(10, 0, page_load(900, "cold")) + repeated(50, 99, page_load(1, "warm"))).over);
  Lines one_in_six;
  for (int i = 0; i < 8; ++i) {
    one_in_six = one_in_six + repeated(1, 20 * i, trace::Request{.status = 502, .ms = 1, .access = 0}) +
                 repeated(5, 20 * i + 2, page_load(9, "cold"));
  }
  EXPECT_EQ(recent_verdict_of(one_in_six).headline, "Pages are failing");
}

TEST(Verdict, WhatIsSlowNowComesBeforeFailuresThatAreOver) {
  const Lines failures = repeated(30, 0, trace::Request{.status = 502, .ms = 1, .access = 0});
  EXPECT_EQ(recent_verdict_of(failures + repeated(12, 100, page_load(900, "cold"))).headline, "The storage is slow");
}

TEST(Verdict, ASavingThatWasNotMeasuredIsLeftOut) {
  const Report report = report_of({repeated(30, 0, trace::PageUsed{.hit = true, .saved_ms = 40})});
  for (const std::string& shown : {report_text(report, {}), report_html(report), report_json(report)})
    EXPECT_THAT(shown, testing::AllOf(HasSubstr("hit"), Not(HasSubstr("spared")), Not(HasSubstr("savedMs"))));
}

}  // namespace
}  // namespace pagewarm::report
