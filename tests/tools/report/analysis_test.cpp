#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "tests/support/scratch.h"
#include "tests/tools/report/planted.h"
#include "tools/report/report.h"
#include "tools/report/times.h"
#include "trace/verdict/aggregator.h"

namespace pagewarm::report {
namespace {

TEST(Analysis, NeitherLineOrderNorSortingOnDiskChangesAnything) {
  const support::Scratch scratch;
  Lines lines = plant({.cause = Cause::scan, .loads_per_session = 3000, .second = Cause::network});
  const std::string in_order = report_json(report_of({lines}));
  std::shuffle(lines.begin(), lines.end(), std::mt19937(1));
  EXPECT_EQ(
      report_json(report_of({lines}, {.sort_memory_bytes = 50'000, .temporary_folders = {"/nowhere", scratch.path()}})),
      in_order);
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

TEST(Analysis, WithNowhereToSortALargeTraceItSaysWhatToDo) {
  EXPECT_THAT([] { (void)report_of({plant({})}, {.sort_memory_bytes = 0, .temporary_folders = {"/nowhere"}}); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("TMPDIR")));
}

TEST(Analysis, SlowerReadsAreAlwaysFoundAndAnUnchangedSystemSeldomShowsAChange) {
  const auto measured = [](unsigned seed, double factor, int loads) {
    return report_of({plant({.seed = seed, .sessions = 4, .loads_per_session = loads / 4, .read_factor = factor})})
        .measurements;
  };
  int false_alarms = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    const compare::Measurements before = measured(seed, 1, 1000);
    // Every other run is shorter, as a second trace usually is.
    if (compare::compare(before, measured(seed + 100, 1, seed % 2 == 0 ? 1000 : 200))->established > 0) ++false_alarms;
    const compare::Diff slower = *compare::compare(before, measured(seed + 200, 1.5, 1000));
    const auto row = std::ranges::find(slower.rows, "firstRead", &compare::Change::phase);
    EXPECT_EQ(row->verdict, compare::Verdict::established) << "seed " << seed << ": " << row->note;
  }
  EXPECT_LE(false_alarms, 1);
}

/// The line with one field's value replaced.
std::string spoilt(std::string line, const std::string& field, std::string_view value) {
  const std::size_t start = line.find('"' + field + "\":") + field.size() + 3;
  return line.replace(start, line.find_first_of(",}", start) - start, value);
}

TEST(Analysis, ALineWhoseMainFieldIsUnusableChangesNoFigureAndIsCounted) {
  const Lines sound = plant({.cause = Cause::storage});
  const Report expected = report_of({sound});
  const std::vector<std::pair<std::string, std::string>> kinds{
      {line_at(midnight, trace::Request{.path = "/files/A/1.jpg", .access = 0.1}), "ms"},
      {line_at(midnight, trace::Request{.path = "/api/list"}), "ms"},
      {line_at(midnight, trace::View{}), "wait"},
      {line_at(midnight, trace::Stall{}), "wait"},
      {line_at(midnight, trace::Resource{}), "ttfb"},
      {line_at(midnight, trace::Probe{.ms = 1}), "ms"},
      {line_at(midnight, trace::Scan{.mode = "full"}), "ms"},
      {line_at(midnight, trace::Ahead{}), "ms"},
      {line_at(midnight, trace::Scraper{.endpoint = "/x"}), "ms"}};
  for (const char* value : {"null", R"("slow")", "true", "[]", "{}", "-1"}) {
    Lines lines = sound;
    for (const auto& [line, field] : kinds) lines.push_back(spoilt(line, field, value));
    const Report report = report_of({lines});
    EXPECT_EQ(report.analysis.figures[Total::incomplete_lines], kinds.size()) << value;
    EXPECT_EQ(report.verdict.loads, expected.verdict.loads);
    EXPECT_THAT(report.verdict.evidence, testing::Contains(testing::HasSubstr("9 lines were left out")));
    EXPECT_TRUE(report.analysis.figures.scrapers.groups().size() == expected.analysis.figures.scrapers.groups().size());
    for (std::size_t i = 0; i < series_names.size(); ++i) {
      EXPECT_EQ(report.analysis.figures.series[i].count(), expected.analysis.figures.series[i].count())
          << series_names[i].scenario << "/" << series_names[i].phase;
    }
  }
}

TEST(Analysis, AnotherFieldOfTheWrongTypeIsLeftOutOfItsOwnFigureOnly) {
  const Lines lines{spoilt(line_at(midnight, trace::LoopLag{.lag_max = 3, .cpu = 9}), "cpu", "null"),
                    spoilt(line_at(midnight, trace::View{.wait = 5}), "preloaded", R"("maybe")"),
                    spoilt(line_at(midnight, trace::Resource{.ttfb = 4, .total = 9}), "queue", R"("n/a")"),
                    spoilt(line_at(midnight, trace::Seen{}), "warmed", "null")};
  const Figures figures = report_of({lines}).analysis.figures;
  for (const Series kept : {Series::lag_worst, Series::turn, Series::ttfb}) EXPECT_EQ(figures[kept].count(), 1);
  for (const Series left_out : {Series::cpu, Series::turn_not_preloaded, Series::queue, Series::cached}) {
    EXPECT_EQ(figures[left_out].count(), 0);
  }
}

TEST(Distribution, PercentilesAreWithinOnePerCentAtAnySizeAndScale) {
  std::mt19937 random(1);
  for (const std::size_t count : {1, 7, 1000, 30'000}) {
    std::vector<float> values(count);
    Distribution odd, even;
    for (std::size_t i = 0; i < count; ++i) {
      values[i] = std::round(std::lognormal_distribution(8.0F, 3.0F)(random)) / 1000;
      (i % 2 == 0 ? even : odd).add(static_cast<std::int64_t>(i), values[i]);
    }
    even.merge(odd);
    std::ranges::sort(values);
    for (const std::size_t percent : {1, 5, 50, 95, 99, 100}) {
      const double exact = values[(count * percent + 99) / 100 - 1];
      EXPECT_NEAR(even.percentile(static_cast<double>(percent) / 100), exact, exact / 100) << count << " values";
    }
  }
}

TEST(Distribution, ARangeShowsHowAFigureDriftedOverTime) {
  Distribution values;
  for (int t = 0; t < 20'000; ++t) values.add(t, t < 15'000 ? 10 : 50);
  const trace::Estimate median = values.estimate_percentile(0.5);
  EXPECT_NEAR(median.value, 10, 0.1);
  EXPECT_EQ(std::tuple(median.low, median.high, median.stretches), std::tuple(10, 50, 8));
}

TEST(Split, TimeThatTheClientHeldTheStreamUpIsNotARead) {
  const ServerTimes times{
      trace::phase_times(
          trace::Request{
              .ms = 1000, .access = 1, .stat = 3, .open = 6, .first = 16, .read_end = 900, .disk = 40, .net_wait = 954})
          .ms};
  EXPECT_THAT(times.values, testing::ElementsAre(1, 2, 3, 10, 30, 954, 0));
}

TEST(Split, ALoadThatTimedOutChargesThePhaseThatItNeverFinished) {
  EXPECT_EQ(ServerTimes{trace::phase_times({.status = 504, .ms = 60'003, .access = 1, .stat = 3}).ms}[Phase::open],
            60'000);
}

TEST(Routes, CollapseIdsAndKeepNames) {
  EXPECT_EQ(route_of("/api/v1/books/0B79XX3NP97K9/pages/12?zero_based=true"), "/api/v1/books/:id/pages/:id");
  EXPECT_EQ(route_of("/covers/3f2b8c1e-77aa-4c0e-9d55-0e7d1f6a2b44.webp"), "/covers/:id.webp");
  EXPECT_EQ(route_of("/oauth2/opds/v1.2/{key}/"), "/oauth2/opds/v1.2/{key}/");
  EXPECT_EQ(route_of("/api/list/Some Series/Extra"), "/api/list/*");
  EXPECT_EQ(route_of("/api/saved/Some Series"), "/api/saved/*");
  EXPECT_EQ(route_of(""), "");
}

TEST(Paths, AQuestionMarkInATitleStartsNoQuery) {
  EXPECT_NE(hash_of_path("/files/What If?/1/001.jpg"), hash_of_path("/files/What If?/1/002.jpg"));
  EXPECT_NE(hash_of_path("/files/A/Why?.cbz/001.jpg"), hash_of_path("/files/A/Why?.cbz/002.jpg"));
  for (const char* url : {"http://nas/files/What%20If%3F/1/001.jpg?v=2.1", "/files/What If?/1/001.jpg?1712"}) {
    EXPECT_EQ(hash_of_path(url), hash_of_path("/files/What If?/1/001.jpg")) << url;
  }
}

TEST(Times, EveryIsoFormAndAnAgeNameTheSameInstant) {
  constexpr std::int64_t evening = midnight + 18 * 3'600'000, now = evening + 90 * 60'000;
  for (const char* text :
       {"2026-10-29T18:00Z", "2026-10-29t18z", "2026-10-29 18:00:00", "20261029T180000Z", "2026-10-29T18:00:00.000Z",
        "2026-10-29T23:30+05:30", "2026-10-29T13:00:00-0500", "2026-10-29T18,5+00:30", "2026-302T18:00Z",
        "2026-W44-4T18:00Z", "90m", "1.5h", "1h 30min"}) {
    EXPECT_EQ(parse_time(text, Edge::start, now).value_or(-1), evening) << text;
  }
  EXPECT_EQ(iso_text(evening + 5), "2026-10-29T18:00:00.005Z");
}

TEST(Times, ADateCoversItsWholeDay) {
  EXPECT_EQ(*parse_time("2026-10-29", Edge::start, 0), midnight);
  EXPECT_EQ(*parse_time("2026-10-28", Edge::end, 0), midnight);
}

TEST(Times, AnythingElseIsRefused) {
  for (const char* text : {"", "yesterday", "2", "h", "-2h", "2026-02-30", "2026-10-29T25:00",
                           "2026-10-29T18:", "29/10/2026", "2026-10-29T18:00+", "2026-366", "2026-10-29T18:00Zx"}) {
    EXPECT_FALSE(parse_time(text, Edge::start, midnight)) << text;
  }
}

}  // namespace
}  // namespace pagewarm::report
