#include "daemon/loop/worker_pool.h"

#include <gtest/gtest.h>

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
