#include "tools/compare/comparison.h"

#include <gmock/gmock.h>

#include <random>

#include "base/text.h"
#include "tools/compare/diff_text.h"
#include "tools/terminal/layout.h"

namespace pagewarm::compare {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Measurements one_figure(const std::vector<double>& samples, bool evidence = true) {
  return {.tool = "perf-bench", .rows = {{"reading", "wait", "ms", {figure_over("p50", samples, evidence)}}}};
}

Change change_between(const Measurements& before, const Measurements& after) {
  return compare(before, after)->rows.at(0);
}

Measurements noise(std::mt19937& random, int rows, std::size_t rounds) {
  std::lognormal_distribution<double> value(3, 0.5);
  Measurements measurements;
  for (int row = 0; row < rows; ++row) {
    std::vector<double> samples(rounds);
    for (double& sample : samples) sample = value(random);
    measurements.rows.push_back({"noise", std::to_string(row), "ms", {figure_over("p50", samples)}});
  }
  return measurements;
}

TEST(Comparison, RangesApartGiveTheLeastChangeThatBothAllow) {
  const Measurements quick = one_figure({8, 9, 10, 11, 12}), slow = one_figure({17, 19, 20, 21, 40});
  const Change up = change_between(quick, slow);
  EXPECT_EQ(up.verdict, Verdict::established);
  EXPECT_EQ(up.delta, 5);
  EXPECT_EQ(up.percent, 50);
  EXPECT_EQ(up.note, "before 8 to 12 (n=5), after 17 to 40 (n=5)");
  EXPECT_EQ(change_between(slow, quick).delta, -5);
}

TEST(Comparison, RangesThatTouchEstablishNothing) {
  const Change change = change_between(one_figure({8, 9, 10, 11, 12}), one_figure({12, 19, 20, 21, 40}));
  EXPECT_EQ(change.verdict, Verdict::not_established);
  EXPECT_EQ(change.delta, std::nullopt);
}

TEST(Comparison, RangesApartOnTooFewSamplesSayHowManyWouldDo) {
  const Diff diff = *compare(one_figure({1, 2, 3}), one_figure({100, 200, 300}));
  EXPECT_EQ(diff.rows[0].verdict, Verdict::not_established);
  EXPECT_EQ(diff.samples_needed, 4);
}

TEST(Comparison, OneSampleIsNotMeasuredAndAMaximumIsNotEvidence) {
  EXPECT_EQ(change_between(one_figure({1}), one_figure({5, 6, 7, 8})).verdict, Verdict::not_measured);
  const Diff diff = *compare(one_figure({1, 2, 3, 4, 5}, false), one_figure({11, 12, 13, 14, 15}, false));
  EXPECT_EQ(diff.rows[0].verdict, Verdict::not_evidence);
  EXPECT_EQ(diff.established, 0);
}

TEST(Comparison, AChangeFromAMeasuredZeroHasNoPercentage) {
  const Change change = change_between(one_figure({0, 0, 0, 0}), one_figure({1, 2, 3, 4}));
  EXPECT_EQ(change.delta, 1);
  EXPECT_EQ(change.percent, std::nullopt);
}

TEST(Comparison, ARowOnOneSideIsNamedAndNeverAChangeFromZero) {
  Measurements after = one_figure({1, 2, 3, 4});
  after.rows[0].phase = "ttfb";
  const Diff diff = *compare(one_figure({1, 2, 3, 4}), after);
  EXPECT_THAT(diff.only_in_baseline, ElementsAre("reading/wait"));
  EXPECT_THAT(diff.only_in_current, ElementsAre("reading/ttfb"));
  ASSERT_EQ(diff.rows.size(), 2);
  for (const Change& change : diff.rows) {
    EXPECT_EQ(change.verdict, Verdict::not_measured);
    EXPECT_EQ(change.delta, std::nullopt);
  }
}

TEST(Comparison, AReportAgainstItselfIsUnchanged) {
  std::mt19937 random(1);
  const Measurements report = noise(random, 10, 7);
  const Diff diff = *compare(report, report);
  EXPECT_THAT(diff.rows, testing::Each(testing::Field(&Change::verdict, Verdict::unchanged)));
}

TEST(Comparison, RefusesADuplicateKeyAndAnotherToolsReport) {
  const Measurements good = one_figure({1, 2});
  Measurements twice = good, other = good;
  twice.rows.push_back(twice.rows[0]);
  other.tool = "perf-report";
  EXPECT_THAT(compare(good, twice).error().message, HasSubstr("duplicate key reading/wait"));
  EXPECT_THAT(compare(good, other).error().message, HasSubstr("cannot compare"));
}

TEST(Comparison, AnUnchangedSystemShowsAChangeAtMostOneTimeInTwentyHoweverManyRows) {
  std::mt19937 random(1);
  constexpr int trials = 1000;
  for (const auto& [rows, rounds] : {std::pair{1, 4}, {4, 5}, {12, 4}, {15, 6}}) {
    int alarms = 0;
    for (int trial = 0; trial < trials; ++trial) {
      const Measurements before = noise(random, rows, rounds);
      if (compare(before, noise(random, rows, rounds))->established > 0) ++alarms;
    }
    EXPECT_LE(alarms, trials / 20) << rows << " rows of " << rounds << " rounds";
  }
}

TEST(DiffText, WarnsOfOtherSettingsAndFitsATerminalWhateverTheNames) {
  Measurements before = one_figure({8, 9, 10, 11}), after = one_figure({1e7, 2e7, 3e7, 4e7});
  before.rows[0].phase = after.rows[0].phase = "\x1b[2J" + std::string(300, 'x');
  before.meta = {{"readers", "4"}, {"host", "nas"}};
  after.meta = {{"readers", "8"}, {"host", "nas"}};
  const std::string text = diff_text(*compare(before, after), {});
  EXPECT_THAT(text, testing::StartsWith("1 change is established"));
  EXPECT_THAT(text, HasSubstr("readers differs: 4 before, 8 now"));
  EXPECT_THAT(text, testing::Not(testing::AnyOf(HasSubstr("host"), HasSubstr("\x1b"))));
  for (const std::string_view line : split(text, '\n')) EXPECT_LE(terminal::width_of(line), 100) << line;
}

}  // namespace
}  // namespace pagewarm::compare
