#include "trace/recorder.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

#include "trace/measure.h"

namespace pagewarm::trace {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

void add_spans(Recorder& recorder, int count) {
  for (int span = 0; span < count; ++span) recorder.add({}, Span{{Category::warm, "read"}, 1ms});
}

std::vector<std::uint64_t> sequences(const Recorder::Page& page) {
  std::vector<std::uint64_t> found;
  found.reserve(page.samples.size());
  for (const Sample& sample : page.samples) found.push_back(sample.sequence);
  return found;
}

TEST(Distribution, ValuesWithoutTimesGiveClosePercentilesAtEveryScale) {
  std::mt19937 random(2);
  Distribution distribution;
  EXPECT_EQ(distribution.percentile(0.5), 0);
  std::vector<float> values(5000);
  for (float& value : values) distribution.add(value = std::exp2(std::uniform_real_distribution(-20.F, 29.F)(random)));
  std::ranges::sort(values);
  for (std::size_t rank = 25; rank < values.size(); rank += 50) {
    const double exact = values[rank], fraction = (static_cast<double>(rank) + 0.5) / 5000;
    ASSERT_NEAR(distribution.percentile(fraction), exact, exact * 0.004 + 0.0005) << fraction;
  }
  EXPECT_EQ(distribution.percentile(1), values.back());
}

TEST(Recorder, GivesBackEachKindOfSampleAsItCame) {
  Recorder recorder;
  recorder.add(TimePoint(1s), Span{{Category::warm, "fill"}, -3ms, 2, 70});
  recorder.add(TimePoint(2s), Marker{{Category::user, "mark"}, "on the tablet"});
  recorder.add(TimePoint(3s), Gauges{{{"cpu", 1.5}, {"rss", 12}}});
  const std::vector<Sample> samples = recorder.since(0, 10).samples;
  const auto& span = std::get<Span>(samples.at(0).what);
  EXPECT_EQ(std::tuple(*span.took, span.count, span.bytes), std::tuple(-3ms, 2U, 70U));
  EXPECT_EQ(recorder.totals().at(0).ms.percentile(1), 0);
  EXPECT_EQ(std::get<Marker>(samples.at(1).what).note, "on the tablet");
  const auto& [name, value] = std::get<Gauges>(samples.at(2).what).values.at(1);
  EXPECT_EQ(std::tuple(Text(name.text()), value, samples[2].at), std::tuple("rss", 12, TimePoint(3s)));
}

TEST(Recorder, AResetKeepsTheEvents) {
  Recorder recorder;
  recorder.take({.t = 5, .event = Waste{7}});
  recorder.reset({});
  std::vector<std::int64_t> wasted;
  recorder.snapshot().at(0).for_each(0, [&](const Line& line) { wasted.push_back(std::get<Waste>(line.event).bytes); });
  EXPECT_THAT(wasted, ElementsAre(7));
}

TEST(Recorder, AWrappedRingKeepsTheNewestAndSaysHowManyWereMissed) {
  Recorder recorder;
  add_spans(recorder, 25'000);
  const Recorder::Page page = recorder.since(0, 10'000);
  ASSERT_EQ(page.samples.size(), 4096U);
  EXPECT_EQ(page.samples.front().sequence, 20'904U);
  EXPECT_EQ(page.missed, 20'904U);
  EXPECT_EQ(recorder.totals().at(0).count, 25'000U);

  const Recorder::Page next = recorder.since(page.cursor, 10'000);
  EXPECT_THAT(next.samples, IsEmpty());
  EXPECT_EQ(next.missed, 0U);
}

TEST(Recorder, AFloodOfSpansPushesOutNoMarker) {
  Recorder recorder;
  recorder.reset({.spans = 2});
  recorder.add({}, Marker{{Category::user, "mark"}, "here"});
  add_spans(recorder, 9);
  EXPECT_THAT(sequences(recorder.since(0, 100)), ElementsAre(0, 8, 9));
}

TEST(Recorder, PollingSeesOrMissesEachSampleExactlyOnce) {
  std::mt19937 random(3);
  Recorder recorder;
  recorder.reset({.spans = 7, .markers = 3, .gauges = 2});
  std::uint64_t cursor = 0, accounted = 0;
  for (int poll = 0; poll < 2000; ++poll) {
    add_spans(recorder, static_cast<int>(random() % 9));
    if (random() % 2 == 0) recorder.add({}, Marker{});
    if (random() % 2 == 0) recorder.add({}, Gauges{});
    const Recorder::Page page = recorder.since(cursor, 1 + random() % 12);
    for (const Sample& sample : page.samples) ASSERT_GE(sample.sequence, std::exchange(cursor, sample.sequence + 1));
    ASSERT_GE(page.cursor, std::exchange(cursor, page.cursor));
    accounted += page.samples.size() + page.missed;
    ASSERT_EQ(accounted, cursor);
  }
  EXPECT_EQ(recorder.since(cursor, 100).cursor, recorder.cursor());
}

TEST(Recorder, CursorsSurviveAResetAndARestart) {
  Recorder recorder;
  add_spans(recorder, 3);
  recorder.reset({});
  EXPECT_THAT(recorder.totals(), IsEmpty());
  add_spans(recorder, 1);
  for (const std::uint64_t cursor : {0, 2, 3, 999}) {
    EXPECT_THAT(sequences(recorder.since(cursor, 100)), ElementsAre(3));
    EXPECT_EQ(recorder.since(cursor, 100).missed, 0U);
  }
}

class MeasurePoints : public testing::Test {
 protected:
  MeasurePoints() { direct_points(true, &recorder_); }
  ~MeasurePoints() override { direct_points(true, nullptr); }

  Recorder recorder_;
};

TEST_F(MeasurePoints, EachFormRecords) {
  Scope(Category::scan, "full").add_bytes(5);
  count(Category::warm, "full", 3, 70);
  timed(Category::scan, "full", 1h, 6);
  mark(Category::warm, "chapter opened");

  std::vector<PointTotals> totals = recorder_.totals();
  std::ranges::sort(totals, {}, &PointTotals::count);
  ASSERT_EQ(totals.size(), 2U);
  EXPECT_EQ(std::tuple(totals[0].count, totals[0].bytes, totals[0].ms.percentile(1)), std::tuple(2U, 11U, to_ms(1h)));
  EXPECT_EQ(std::tuple(totals[1].count, totals[1].bytes, totals[1].ms.count()), std::tuple(3U, 70U, 0U));
  EXPECT_STREQ(std::get<Marker>(recorder_.since(3, 1).samples.at(0).what).point.name.text(), "chapter opened");
}

TEST_F(MeasurePoints, AnIntervalEndsOnAnotherThread) {
  const TimePoint before = Clock::now();
  const Interval interval{Category::warm, "read"};
  std::thread([interval] {
    std::this_thread::sleep_for(2ms);
    interval.end(9);
  }).join();
  const auto took = std::get<Span>(recorder_.since(0, 1).samples.at(0).what).took;
  EXPECT_GE(took, 2ms);
  EXPECT_LE(took, Clock::now() - before);
}

TEST_F(MeasurePoints, AnIntervalThatSpansAModeChangeIsLeftOut) {
  const Interval began_on{Category::warm, "read"};
  direct_points(true, nullptr);
  began_on.end();
  count(Category::warm, "hit");
  const Interval began_off{Category::warm, "read"};
  direct_points(false, &recorder_);
  began_off.end();
  EXPECT_EQ(recorder_.cursor(), 0U);
}

TEST_F(MeasurePoints, ThreadsLoseNothing) {
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([] {
        for (int point = 0; point < 5000; ++point) Scope(Category::archive, "unpack").add_bytes(1);
      });
    }
  }
  EXPECT_EQ(recorder_.totals().at(0).bytes, 20'000U);
}

static_assert(!std::is_constructible_v<Name, std::string> && !std::is_constructible_v<Name, std::string_view>);

}  // namespace
}  // namespace pagewarm::trace
