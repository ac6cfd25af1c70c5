#include "trace/retention.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/scratch.h"
#include "trace/folder.h"

namespace pagewarm::trace {
namespace {

/// Days are numbered from an arbitrary one, and files are kept for three.
class TraceRetention : public testing::Test {
 protected:
  using Days = std::vector<int>;
  static constexpr int far_past = -20'000, far_future = 9000;

  static std::chrono::sys_days date(int day) { return std::chrono::sys_days(std::chrono::days(20'000 + day)); }

  void restart() { retention_ = {folder_.path(), std::chrono::days(3)}; }

  void run_on(const Days& days) {
    for (const int day : days) retention_.remove_old_files(date(day));
  }

  void put_file(int day, int modified) {
    support::write_file(folder_ / day_file_name(date(day)), "x");
    std::filesystem::last_write_time(folder_ / day_file_name(date(day)),
                                     std::chrono::file_clock::from_sys(date(modified) + std::chrono::seconds(1)));
  }

  void trace_on(const Days& days) {
    for (const int day : days) {
      run_on({day});
      put_file(day, day);
    }
  }

  [[nodiscard]] Days files() const {
    Days days;
    for (const auto& entry : std::filesystem::directory_iterator(folder_.path())) {
      const auto day = day_in_file_name(entry.path().filename().native());
      if (day) days.push_back(static_cast<int>((*day - date(0)).count()));
    }
    std::ranges::sort(days);
    return days;
  }

  support::Scratch folder_;
  Retention retention_{folder_.path(), std::chrono::days(3)};
};

TEST_F(TraceRetention, AFileGoesOnTimeAcrossRestartsAndLeavesNothingBehind) {
  trace_on({0});
  for (const int day : {1, 2, 3}) {
    restart();
    run_on({day});
    EXPECT_EQ(files(), Days{0}) << day;
  }
  restart();
  run_on({4});
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
}

TEST_F(TraceRetention, AClockThatJumpsAndComesBackCostsNoFile) {
  trace_on({0, 1, 2, 3});
  for (const int wrong : {far_future, far_past, 5, 40}) {
    run_on({wrong, 3});
    EXPECT_EQ(files(), (Days{0, 1, 2, 3})) << wrong;
  }
}

TEST_F(TraceRetention, BootingWithAWrongClockCostsNoFileEvenWithNoRecord) {
  for (const int day : {0, 1, 2, 3}) put_file(day, day);
  for (const int wrong : {far_future, far_future, far_past, far_future + 7}) {
    restart();
    run_on({wrong});
    EXPECT_EQ(files(), (Days{0, 1, 2, 3})) << wrong;
  }
}

TEST_F(TraceRetention, WhatWasTracedUnderAWrongDateIsKeptAsLongAsTheRest) {
  trace_on({far_past, far_future, 0});
  run_on({1, 2, 3});
  EXPECT_EQ(files(), (Days{far_past, 0, far_future}));
  run_on({4});
  EXPECT_EQ(files(), Days{});
}

TEST_F(TraceRetention, AMachineThatAlwaysBootsIn1970KeepsItsFilesForTheirTime) {
  for (int day = 0; day < 10; ++day) {
    restart();
    trace_on({far_past, day});
  }
  EXPECT_THAT(files(), testing::IsSupersetOf({6, 7, 8, 9}));
  EXPECT_THAT(files(), testing::Not(testing::Contains(4)));
}

TEST_F(TraceRetention, FilesLeaveAMachineThatRunsOnceAWeek) {
  for (int week = 0; week < 20; ++week) {
    restart();
    trace_on({7 * week});
  }
  EXPECT_EQ(files().size(), 8U);
}

TEST_F(TraceRetention, AFileThatWasOldWhenItWasPutHereGoesAtOnce) {
  put_file(-100, 0);
  put_file(-2, 0);
  run_on({0});
  EXPECT_EQ(files(), Days{-2});
}

TEST_F(TraceRetention, ADamagedRecordCostsNoFile) {
  trace_on({0, 1, 2, 3});
  support::write_file(folder_ / "days-seen", std::string(100, '\0') + "\ntrace-20");
  restart();
  run_on({far_future});
  EXPECT_EQ(files(), (Days{0, 1, 2, 3}));
}

}  // namespace
}  // namespace pagewarm::trace
