#include "tests/e2e/faults/under_fault.h"
#include "tests/support/faults/resources.h"
#include "tests/support/faults/shifted_clock.h"

namespace pagewarm::support {
namespace {

class TraceFileFault : public UnderFault {
 protected:
  void SetUp() override {
    clock_.set(std::chrono::sys_days(std::chrono::year(2030) / 1 / 1) + 12h);
    start({.flags = {"--trace"}, .variables = clock_.variables()});
    today_ = daemon_->data() / "perf/trace-2030-01-01.jsonl";
    ASSERT_TRUE(traces());
  }

  ShiftedClock clock_;
  std::filesystem::path today_;
};

TEST_F(TraceFileFault, OneThatIsRemovedRenamedOrTruncatedUnderLoadStartsAfresh) {
  const std::vector<std::function<void()>> rotations{
      [&] { std::filesystem::remove(today_); },
      [&] { std::filesystem::rename(today_, scratch_ / "renamed"); },
      [&] { std::filesystem::resize_file(today_, 0); },
  };
  const SteadyReader reader(*daemon_, library_);
  std::size_t done = 0;
  for (const auto& rotate : rotations) {
    ASSERT_TRUE(reader.goes_on() && traces());
    rotate();
    ++done;
    ASSERT_TRUE(eventually([&] { return count_in(daemon_->log(), "was rotated or removed") == done; }));
    ASSERT_TRUE(traces());
    EXPECT_TRUE(read_file(today_).starts_with(R"({"t":)"));
  }
  EXPECT_EQ(times_said("was rotated or removed"), rotations.size());
  EXPECT_EQ(status().trace.dropped, 0);
}

TEST_F(TraceFileFault, ALimitOnTheSizeOfFilesCostsLinesAndNotTheDaemon) {
  // The log is a file too, and has to stay under the limit.
  daemon_->get("/" + std::string(20'000, 'x'));
  ASSERT_TRUE(traces());
  {
    const LoweredLimit limit(daemon_->process().pid(), RLIMIT_FSIZE, std::filesystem::file_size(today_) + 10);
    EXPECT_TRUE(drops_lines());
    EXPECT_TRUE(serves("A/1/001.jpg"));
  }
  EXPECT_TRUE(traces());
  EXPECT_EQ(times_said("file too large"), 1);
  EXPECT_EQ(unreadable_lines(), 0);
}

}  // namespace
}  // namespace pagewarm::support
