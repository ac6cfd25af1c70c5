#include <gmock/gmock.h>

#include <future>
#include <thread>

#include "daemon/monitor/data_chores.h"
#include "daemon/monitor/profiler.h"
#include "daemon/monitor/vitals.h"
#include "trace/measure.h"

namespace pagewarm::monitor {
namespace {

TEST(VitalsMeter, ABlockedLoopShowsAsLag) {
  loop::Loop loop;
  Vitals seen;
  const VitalsMeter meter(loop, 100ms, [&](const Vitals& vitals) {
    seen = vitals;
    loop.stop();
  });
  loop.mailbox()->post([] { std::this_thread::sleep_for(200ms); });
  loop.run();
  EXPECT_GE(seen.lag_max, 200ms - VitalsMeter::tick);
  EXPECT_GT(seen.resident_mb, 1);
}

TEST(DataChores, AHungDiskIsAnsweredOnceAndTheChoreStillHappens) {
  loop::Loop loop;
  DataChores chores(loop, 1ms);
  std::promise<void> disk;
  std::vector<Fault> answers;
  chores.run(
      [back = disk.get_future().share()]() -> Result<> {
        back.wait();
        return {};
      },
      [&](const Result<>& result) {
        answers.push_back(result.error().fault);
        disk.set_value();
      });
  chores.run(
      [mailbox = loop.mailbox(), &loop]() -> Result<> {
        mailbox->post([&loop] { loop.stop(); });
        return {};
      },
      [](const Result<>&) {});
  loop.run();
  EXPECT_THAT(answers, testing::ElementsAre(Fault::timeout));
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
      if (handle->type == UV_TIMER && uv_is_closing(handle) == 0) ++*static_cast<int*>(total);
    };
    uv_walk(loop_.raw(), add, &count);
    return count;
  }

  loop::Loop loop_;
  trace::Tracer tracer_;
  Requests requests_{tracer_};
  Profiler profiler_{loop_, requests_, [] { return api::Status{}; }, api::Mode::signpost};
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
}  // namespace pagewarm::monitor
