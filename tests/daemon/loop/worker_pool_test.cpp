#include "daemon/loop/worker_pool.h"

#include <gmock/gmock.h>

#include <future>
#include <latch>

#include "daemon/loop/handles.h"
#include "tests/support/wait.h"

namespace pagewarm::loop {
namespace {

TEST(WorkerPool, WorkRunsOffTheLoopAndItsResultOnIt) {
  Loop loop;
  WorkerPool pool(loop, "test", {.threads = 4, .queue = 1000});
  int results = 0;
  for (int job = 0; job < 1000; ++job) {
    const auto done = [&](bool worked_on_the_loop) {
      EXPECT_FALSE(worked_on_the_loop);
      EXPECT_TRUE(loop.on_its_thread());
      if (++results == 1000) loop.stop();
    };
    ASSERT_TRUE(pool.run([&] { return loop.on_its_thread(); }, done));
  }
  loop.run();
}

TEST(WorkerPool, JobsThatBlockGetAThreadEach) {
  Loop loop;
  WorkerPool pool(loop, "test", {.threads = 8, .queue = 8});
  const auto all_running = std::make_shared<std::latch>(8);
  int results = 0;
  for (int job = 0; job < 8; ++job) {
    ASSERT_TRUE(pool.run([=] { all_running->arrive_and_wait(); }, [&] { ++results == 8 ? loop.stop() : void(); }));
  }
  loop.run();
}

TEST(WorkerPool, AlsoWhenTheyFollowQuickOnes) {
  Loop loop;
  WorkerPool pool(loop, "test", {.threads = 8, .queue = 200});
  const auto all_running = std::make_shared<std::latch>(8);
  int results = 0;
  for (int job = 0; job < 108; ++job) {
    const auto work = [=] { job < 100 ? void() : all_running->arrive_and_wait(); };
    ASSERT_TRUE(pool.run(work, [&] { ++results == 108 ? loop.stop() : void(); }));
  }
  loop.run();
}

/// One worker, on a disk that hangs until the test says otherwise.
class Deadlines : public testing::Test {
 protected:
  /// Notes what becomes of the job.
  void run(const std::string& name, Duration limit, bool cancels) {
    const auto missed = [this, name](const Error& error) { note(name + ": " + error.message); };
    const auto work = [back = is_back_, runs = runs_] {
      back.wait();
      ++*runs;
    };
    pool_.run(work, [this, name] { note(name + " done"); }, {limit, missed, cancels});
  }

  std::vector<std::string> next(std::size_t count) {
    while (notes_.size() < count) uv_run(loop_.raw(), UV_RUN_ONCE);
    return std::exchange(notes_, {});
  }

  void note(std::string text) { notes_.push_back(std::move(text)); }

  Loop loop_;
  std::promise<void> disk_;
  std::shared_future<void> is_back_ = disk_.get_future();
  std::shared_ptr<std::atomic<int>> runs_ = std::make_shared<std::atomic<int>>();
  std::vector<std::string> notes_;
  WorkerPool pool_{loop_, "test", {.threads = 1, .queue = 3}, {"the disk", "plug it in"}};
};

TEST_F(Deadlines, AMissedOneEndsTheWaitAndOnlyOneThatCancelsEndsTheJob) {
  run("patient", 1h, true);
  run("cancelled", 2ms, true);
  run("late", 1ms, false);
  EXPECT_THAT(next(2), testing::UnorderedElementsAre("late: the disk did not answer within 0.001 s: plug it in",
                                                     "cancelled: the disk did not answer within 0.002 s: plug it in"));
  disk_.set_value();
  EXPECT_THAT(next(2), testing::ElementsAre("patient done", "late done"));
  EXPECT_EQ(*runs_, 2);
}

TEST_F(Deadlines, AFullQueueAndShutdownAreToldAtOnce) {
  run("running", 1h, true);
  ASSERT_TRUE(support::eventually([&] { return pool_.load().running == 1; }));
  for (const char* name : {"a", "b", "c", "d"}) run(name, 1h, true);
  EXPECT_THAT(next(0), testing::ElementsAre("d: too many requests are waiting for the disk; try again later"));
  pool_.give_up();
  EXPECT_THAT(next(0), testing::AllOf(testing::SizeIs(4), testing::Each(testing::HasSubstr("is stopping"))));
  disk_.set_value();
}

TEST(WorkerPool, ThreadsFromABurstLeaveThoughLightWorkGoesOn) {
  Loop loop;
  WorkerPool pool(loop, "test", {.threads = 8, .queue = 8, .idle = 1s});
  const auto all_running = std::make_shared<std::latch>(8);
  for (int job = 0; job < 8; ++job) ASSERT_TRUE(pool.run([=] { all_running->arrive_and_wait(); }, [] {}));
  all_running->wait();
  EXPECT_TRUE(support::eventually([&] {
    std::ignore = pool.run([] {}, [] {});
    return pool.load().threads <= 2;
  }));
}

TEST(WorkerPool, AFullQueueRefusesAndAStuckJobMayOutliveThePool) {
  std::promise<void> release;
  const auto owned = std::make_shared<int>();
  {
    Loop loop;
    WorkerPool pool(loop, "test", {.threads = 1, .queue = 1});
    const auto stuck = [gate = release.get_future().share()] { gate.wait(); };
    const auto done = [owned] { ADD_FAILURE() << "a result was delivered after its pool had gone"; };
    ASSERT_TRUE(pool.run(stuck, done));
    ASSERT_TRUE(support::eventually([&] { return pool.load().running == 1; }));
    EXPECT_TRUE(pool.run(stuck, done));
    EXPECT_FALSE(pool.run(stuck, done));
    EXPECT_EQ(pool.load().refused, 1);
  }
  release.set_value();
  EXPECT_TRUE(support::eventually([&] { return owned.use_count() == 1; }));
}

TEST(Timer, MayBeDestroyedByItsOwnCallback) {
  Loop loop;
  std::optional<Timer> timer;
  timer.emplace(loop, [&, text = std::string(100, 'x')] {
    timer.reset();
    EXPECT_EQ(text, std::string(100, 'x'));
    loop.stop();
  });
  timer->every(1ms);
  loop.run();
}

}  // namespace
}  // namespace pagewarm::loop
