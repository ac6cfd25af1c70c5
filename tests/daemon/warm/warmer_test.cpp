#include "daemon/warm/warmer.h"

#include <gmock/gmock.h>

#include "daemon/loop/handles.h"
#include "tests/support/fake_storage.h"
#include "tests/support/wait.h"
#include "trace/tracer.h"

namespace pagewarm::warm {
namespace {

using support::path_of;

class Warming : public testing::Test {
 protected:
  Warming() {
    for (const char* chapter : {"nas/A/1/", "nas/A/2/", "other/B/1/"}) {
      for (const char* page : {"1.jpg", "2.jpg", "3.jpg"}) storage_.put(std::string(chapter) + page);
    }
    storage_.put("nas/A/cover.jpg");
    tracer_.set_on(true);
  }

  ~Warming() override {
    storage_.resume();
    EXPECT_TRUE(run_until([&] {
      return std::ranges::all_of(pools_.loads(),
                                 [](const auto& each) { return each.second.running + each.second.queued == 0; });
    }));
  }

  [[nodiscard]] bool run_until(const std::function<bool()>& condition) {
    const TimePoint deadline = Clock::now() + support::patience;
    loop::Timer poll(loop_, [&] { condition() || Clock::now() > deadline ? loop_.stop() : void(); });
    poll.every(2ms);
    loop_.run();
    return Clock::now() <= deadline;
  }

  void open(const char* reader, const char* path) {
    warmer_.moved({.reader = reader, .source = "api", .path = path_of(path), .reach = plan::Reach::onward});
  }

  [[nodiscard]] bool warms(const char* path) {
    return run_until([&] { return warmer_.has_warmed(path_of(path)) && warmer_.status().in_flight == 0; });
  }

  loop::Loop loop_;
  support::FakeStorage storage_;
  loop::StoragePools pools_{loop_, storage_};
  library::Library library_{storage_};
  trace::Tracer tracer_;
  Warmer warmer_{loop_, pools_, storage_, library_, tracer_, {}};
};

TEST_F(Warming, HoldsNoIdleDescriptorOnNfs) {
  storage_.mount("nas", "nfs");
  open("one", "nas/A/1");
  ASSERT_TRUE(warms("nas/A/2/3.jpg"));
  EXPECT_EQ(warmer_.status().held_files, 0);
}

TEST_F(Warming, HoldsDescriptorsOnDefaultSmbUntilTheirReaderHasGone) {
  storage_.mount("nas", "cifs");
  open("one", "nas/A/1");
  ASSERT_TRUE(warms("nas/A/2/3.jpg"));
  EXPECT_EQ(warmer_.status().held_files, 6);
  warmer_.forget("one");
  EXPECT_TRUE(run_until([&] { return warmer_.status().held_files == 0; }));
  EXPECT_THAT(tracer_.take_lines(), testing::Contains(testing::HasSubstr(R"("k":"waste")")));
}

TEST_F(Warming, AHungMountStopsNoOther) {
  storage_.mount("nas");
  storage_.mount("other");
  storage_.hang_below("nas/A/1/2.jpg");
  open("one", "nas/A/1");
  open("two", "other/B/1");
  EXPECT_TRUE(run_until([&] { return warmer_.has_warmed(path_of("other/B/1/3.jpg")); }));
  EXPECT_FALSE(warmer_.has_warmed(path_of("nas/A/1/2.jpg")));
}

TEST_F(Warming, ArtworkMovesNoReader) {
  open("one", "nas/A/1");
  ASSERT_TRUE(warms("nas/A/2/3.jpg"));
  open("one", "nas/A/cover.jpg");
  open("two", "other/B/1");
  ASSERT_TRUE(warms("other/B/1/3.jpg"));
  EXPECT_EQ(warmer_.readers().at(0).chapter, "nas/A/1");
  EXPECT_EQ(warmer_.readers().at(0).lead_pages, 6);
}

}  // namespace
}  // namespace pagewarm::warm
