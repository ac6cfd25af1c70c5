#include "daemon/loop/storage_pools.h"

#include <gmock/gmock.h>

#include <set>

#include "tests/support/fake_storage.h"
#include "tests/support/wait.h"

namespace pagewarm::loop {
namespace {

class Pools : public testing::Test {
 protected:
  Pools() { nas.hang_below(""); }
  ~Pools() override {
    nas.resume();
    EXPECT_TRUE(run_until([&] { return pools.is_idle(); }));
  }

  bool run_until(const std::function<bool()>& condition) {
    return support::eventually([&] {
      uv_run(loop.raw(), UV_RUN_NOWAIT);
      return condition();
    });
  }

  /// Gives the mount more jobs that never end than it has workers.
  void flood(const storage::Mount& mount, Duration limit) {
    for (int job = 0; job < 100; ++job) {
      pools.at(mount, Lane::foreground)
          .run([this] { std::ignore = nas.stat({}); }, [] {}, {limit, [this](const Error&) { ++missed; }, true});
    }
  }

  storage::Mount mount_anew() {
    nas.mount("");
    return *nas.mount_at({});
  }

  support::FakeStorage nas;
  Loop loop;
  StoragePools pools{loop, nas};
  int missed = 0;
};

TEST_F(Pools, ANewMountInheritsNothingFromADeadOneAtItsPoint) {
  const storage::Mount dead = mount_anew();
  flood(dead, 1h);
  ASSERT_TRUE(run_until([&] { return pools.load(dead).running == 64; }));
  const storage::Mount fresh = mount_anew();
  EXPECT_EQ(pools.load(fresh).running + pools.load(fresh).queued, 0);
  bool has_run = false;
  ASSERT_TRUE(pools.at(storage::Path(), Lane::foreground).run([] {}, [&] { has_run = true; }));
  EXPECT_TRUE(run_until([&] { return has_run; }));
}

TEST_F(Pools, RequestsThatGaveUpDoNotStayInADeadMountsQueue) {
  const storage::Mount dead = mount_anew();
  flood(dead, 50ms);
  ASSERT_TRUE(run_until([&] { return missed == 100; }));
  EXPECT_EQ(pools.load(dead).queued, 0);
}

TEST_F(Pools, EachFurtherDeadMountKeepsFewerThreads) {
  for (int round = 1; round <= 20; ++round) {
    flood(mount_anew(), 200ms);
    ASSERT_TRUE(run_until([&] { return missed == 100 * round; }));
  }
  EXPECT_LE(nas.calls().size(), 512);
}

TEST_F(Pools, HealthyMountsAtOnePointPassTheirWorkersOn) {
  std::set<const WorkerPool*> used;
  for (int round = 0; round < 10; ++round) {
    WorkerPool& pool = pools.at(mount_anew(), Lane::warming);
    used.insert(&pool);
    ASSERT_TRUE(pool.run([] {}, [] {}));
    ASSERT_TRUE(run_until([&] { return pools.is_idle(); }));
  }
  EXPECT_THAT(used, testing::SizeIs(1));
}

}  // namespace
}  // namespace pagewarm::loop
