#include "daemon/profiler/profiler.h"

#include <gmock/gmock.h>

#include <cmath>
#include <thread>

#include "tests/support/scratch.h"
#include "trace/measure.h"

namespace pagewarm::profiler {
namespace {

TEST(ProcessMeter, ABlockedLoopShowsAsLag) {
  loop::Loop loop;
  ProcessStats seen;
  const ProcessMeter meter(loop, 100ms, [&](const ProcessStats& stats) {
    seen = stats;
    loop.stop();
  });
  loop.mailbox()->post([] { std::this_thread::sleep_for(200ms); });
  loop.run();
  EXPECT_GE(seen.lag_max_ms, to_ms(200ms - ProcessMeter::tick));
  EXPECT_GT(seen.resident_mb, 1);
}

api::Mode mode_in(std::string_view text) {
  const support::Scratch data;
  support::write_file(data / "profiler-mode", text);
  return read_mode_file(data.path());
}

TEST(ModeFile, KeepsItsFirstFormat) {
  const support::Scratch data;
  EXPECT_EQ(read_mode_file(data.path()), api::Mode::signpost);
  ASSERT_TRUE(write_mode_file(data.path(), api::Mode::full));
  EXPECT_EQ(support::read_file(data / "profiler-mode"), "full\n");
  EXPECT_EQ(mode_in("full\n"), api::Mode::full);
}

TEST(ModeFile, ReadsAsAnEditorOrALaterVersionLeavesIt) {
  EXPECT_EQ(mode_in("\xEF\xBB\xBF\r\n Off \r\nsomething=new\r\n"), api::Mode::off);
  EXPECT_EQ(mode_in("full"), api::Mode::full);
  EXPECT_EQ(mode_in(""), api::Mode::signpost);
  EXPECT_EQ(mode_in("loud"), api::Mode::signpost);
}

TEST(ModeFile, SaysWhyItCannotBeWritten) {
  const support::Scratch scratch;
  const Result<> written = write_mode_file(scratch / "gone", api::Mode::off);
  ASSERT_FALSE(written);
  EXPECT_THAT(written.error().message, testing::HasSubstr("gone/profiler-mode"));
}

TEST(Hotspots, AreTheTwentyWithTheHighestP95) {
  std::vector<trace::PointTotals> totals(25);
  for (std::size_t point = 0; point < totals.size(); ++point) {
    totals[point].bytes = point;
    for (int run = 0; run < 99; ++run) totals[point].ms.add(static_cast<float>(point) * 10);
  }
  totals[0].ms.add(3.6e6);
  const std::vector<api::Hotspot> top = hotspots_among(totals).hotspots;
  ASSERT_EQ(top.size(), 20U);
  EXPECT_EQ(top.front().bytes, 24U);
  EXPECT_NEAR(top.front().p95, 240, 1);
  EXPECT_EQ(top.back().bytes, 5U);
}

class ProfilerTest : public testing::Test {
 protected:
  [[nodiscard]] bool records_a_point() const {
    const std::uint64_t before = profiler_.recorder().cursor();
    trace::count(trace::Category::warm, "hit");
    return profiler_.recorder().cursor() > before;
  }

  int timers() {
    int count = 0;
    const auto add = [](uv_handle_t* handle, void* total) {
      if (handle->type == UV_TIMER && uv_is_active(handle) != 0) ++*static_cast<int*>(total);
    };
    uv_walk(loop_.raw(), add, &count);
    return count;
  }

  loop::Loop loop_;
  trace::Recorder recorder_;
  Profiler profiler_{loop_, recorder_, [] { return api::Status{}; }, api::Mode::signpost};
};

TEST_F(ProfilerTest, OnlyFullRecordsByItselfAndASessionRecordsInAnyMode) {
  for (const api::Mode mode : {api::Mode::off, api::Mode::full, api::Mode::signpost}) {
    profiler_.set_mode(mode);
    EXPECT_EQ(records_a_point(), mode == api::Mode::full);
    ASSERT_TRUE(profiler_.start({}));
    EXPECT_TRUE(records_a_point());
    profiler_.stop();
    EXPECT_EQ(records_a_point(), mode == api::Mode::full);
  }
}

TEST_F(ProfilerTest, StoppingRemovesEveryTimerAndKeepsWhatWasRecorded) {
  ASSERT_TRUE(profiler_.start({}));
  ASSERT_TRUE(profiler_.start({.interval_ms = 50}));
  EXPECT_EQ(timers(), 1);
  profiler_.set_mode(api::Mode::full);
  profiler_.set_watched(true);
  profiler_.stop();
  profiler_.set_mode(api::Mode::signpost);
  EXPECT_TRUE(records_a_point());
  profiler_.set_watched(false);
  EXPECT_EQ(timers(), 0);
  EXPECT_EQ(profiler_.recorder().totals().size(), 1U);
}

TEST_F(ProfilerTest, ARequestsEventBecomesItsPhasesAndThenItsPage) {
  ASSERT_TRUE(profiler_.start({}));
  profiler_.take({.event = trace::Request{.path = "/healthz", .status = 200, .ms = 1}});
  profiler_.take({.event = trace::Request{.status = 200, .ms = 7, .net_wait = 2, .upstream = 5, .image = true}});
  std::vector<std::string> points;
  for (const api::Sample& sample : samples_in(profiler_.recorder().since(0, 10)).samples) {
    points.push_back(*sample.category + " " + *sample.name + " " + std::to_string(std::lround(*sample.ms)));
  }
  EXPECT_THAT(points, testing::ElementsAre("proxy netWait 2", "proxy upstream 5", "proxy page 7"));
}

TEST_F(ProfilerTest, ASecondOrWrongStartLosesNothing) {
  ASSERT_TRUE(profiler_.start({}));
  ASSERT_TRUE(records_a_point());
  EXPECT_TRUE(profiler_.start({}));
  const Result<> refused = profiler_.start({.spans = 1'000'000'000});
  ASSERT_FALSE(refused);
  EXPECT_EQ(refused.error().message, "spans must be from 1 to 100000");
  EXPECT_EQ(profiler_.recorder().totals().size(), 1U);
}

}  // namespace
}  // namespace pagewarm::profiler
