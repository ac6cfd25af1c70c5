#include "daemon/scan/scanner.h"

#include <gmock/gmock.h>
#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include <cerrno>
#include <sstream>

#include "base/text.h"
#include "tests/support/fake_storage.h"
#include "tests/support/wait.h"
#include "trace/tracer.h"

namespace pagewarm::scan {
namespace {

using support::path_of;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Scans : public testing::Test {
 protected:
  Scans() {
    spdlog::default_logger()->sinks() = {std::make_shared<spdlog::sinks::ostream_sink_mt>(log)};
    tracer.set_on(true);
    std::ignore = tracer.take();
  }
  ~Scans() override {
    scanner.reset();
    nas.resume();
    EXPECT_TRUE(run_until([&] { return pools.is_idle(); }));
    spdlog::default_logger()->sinks().clear();
  }

  void start(Duration check_interval = {}) {
    const auto series = [this](Duration) {
      ++intervals;
      return being_read;
    };
    scanner.emplace(loop, pools, nas, library, tracer, Scanner::Options{check_interval, series, 1ms});
    scanner->after_each_scan([this](const storage::Path& folder, bool) { scanned.push_back(folder.text()); });
  }

  bool run_until(const std::function<bool()>& condition) {
    return support::eventually([&] {
      uv_run(loop.raw(), UV_RUN_NOWAIT);
      return condition();
    });
  }

  bool reaches(std::size_t root, std::string_view state, std::uint64_t chapters) {
    return run_until(
        [&] { return scanner->status()[root].state == state && scanner->status()[root].chapters == chapters; });
  }

  /// Mounts something new on `folder`, in place of what was mounted there.
  void mount(const std::string& folder) {
    const storage::Mount before = *nas.mount_at(path_of(folder));
    nas.mount(folder);
    scanner->mount_changed({path_of(folder), before.point == "/" + folder ? std::optional(before) : std::nullopt});
  }

  std::size_t times_logged(std::string_view text) const {
    const std::string lines = log.str();
    return std::ranges::count_if(split(lines, '\n'), [&](auto line) { return line.find(text) != line.npos; });
  }

  std::ostringstream log;
  support::FakeStorage nas{{"One", "Two"}};
  library::Library library{nas};
  trace::Tracer tracer;
  loop::Loop loop;
  loop::StoragePools pools{loop, nas};
  std::optional<Scanner> scanner;
  std::vector<storage::Path> being_read;
  std::vector<std::string> scanned;
  int intervals = 0;
};

class ScannedRoots : public Scans {
 protected:
  void SetUp() override {
    for (const char* page : {"One/A/1/1.jpg", "One/B/1/1.jpg", "Two/C/1.cbz"}) nas.put(page);
    start(5ms);
    EXPECT_FALSE(scanner->ready());
    ASSERT_TRUE(run_until([&] { return scanner->ready(); }));
    nas.forget_calls();
  }
};

TEST_F(ScannedRoots, AreCountedAndTraced) {
  EXPECT_THAT(scanner->status(), ElementsAre(testing::FieldsAre("One", "ready", std::nullopt, 2, 2),
                                             testing::FieldsAre("Two", "ready", std::nullopt, 1, 1)));
  EXPECT_THAT(tracer.take_lines(), ElementsAre(HasSubstr(R"("mode":"full")"), HasSubstr(R"("mode":"full")")));
  EXPECT_THAT(scanned, testing::UnorderedElementsAre("One", "Two"));
}

TEST_F(ScannedRoots, AreLeftAloneWhileNobodyReads) {
  intervals = 0;
  ASSERT_TRUE(run_until([&] { return intervals > 20; }));
  EXPECT_THAT(nas.calls(), IsEmpty());
}

TEST_F(ScannedRoots, OnlyTheSeriesBeingReadIsChecked) {
  std::ignore = tracer.take();
  nas.put("One/A/2/1.jpg");
  nas.put("One/B/2/1.jpg");
  being_read = {path_of("One/A")};
  ASSERT_TRUE(run_until([&] { return scanned.back() == "One/A"; }));
  EXPECT_EQ(scanner->status()[0].chapters, 3);
  EXPECT_THAT(tracer.take_lines().at(0), testing::AllOf(HasSubstr(R"("mode":"check")"), HasSubstr(R"("changed":2)")));
  for (const auto& call : nas.calls()) EXPECT_THAT(call.path, testing::AnyOf("One", testing::StartsWith("One/A")));
}

TEST_F(ScannedRoots, RescansShareOneLookAtWhatIsNew) {
  nas.put("One/New/1/1.jpg");
  for (int times = 0; times < 100; ++times) scanner->rescan(path_of("One"));
  ASSERT_TRUE(reaches(0, "ready", 3));
  EXPECT_THAT(nas.calls("list"), testing::SizeIs(3));
}

TEST_F(ScannedRoots, OneThatEmptiesIsReportedOnceAndNotForgotten) {
  nas.remove("Two/C");
  scanner->request_failed(path_of("Two/C/1.cbz"));
  ASSERT_TRUE(reaches(1, "empty", 1));
  ASSERT_TRUE(run_until([&] { return nas.calls("list").size() > 4; }));
  EXPECT_EQ(times_logged("Two is empty"), 1);
  EXPECT_TRUE(scanner->ready());
  nas.put("Two/C/1.cbz");
  nas.put("Two/C/2.cbz");
  ASSERT_TRUE(reaches(1, "ready", 2));
  EXPECT_EQ(times_logged("Two is back"), 1);
}

TEST_F(ScannedRoots, OnlyTheOneThatWasRemountedIsScannedAgain) {
  nas.put("Two/D/1.cbz");
  mount("Two");
  ASSERT_TRUE(reaches(1, "ready", 2));
  for (const auto& call : nas.calls()) EXPECT_THAT(call.path, testing::StartsWith("Two"));
}

TEST_F(ScannedRoots, OnlyWhatIsBelowANewMountIsScannedAndAnnounced) {
  scanned.clear();
  nas.put("One/B/2/1.jpg");
  mount("One/B");
  ASSERT_TRUE(run_until([&] { return !scanned.empty(); }));
  EXPECT_THAT(scanned, ElementsAre("One/B"));
  EXPECT_EQ(scanner->status()[0].chapters, 3);
  for (const auto& call : nas.calls("list")) EXPECT_THAT(call.path, testing::StartsWith("One/B"));
}

TEST_F(ScannedRoots, AMountPointThatWentWithItsShareCostsOneListing) {
  nas.remove("One/B");
  mount("One/B");
  ASSERT_TRUE(reaches(0, "ready", 1));
  ASSERT_TRUE(run_until([&] { return scanned.back() == "One/B"; }));
  for (const auto& call : nas.calls()) EXPECT_THAT(call.path, testing::AnyOf("One", "One/B"));
}

TEST_F(ScannedRoots, ANewMountThatFailsIsTriedAgainAlone) {
  nas.put("One/B/2/1.jpg");
  nas.fail_below("One/B", EIO);
  mount("One/B");
  ASSERT_TRUE(run_until([&] { return scanner->status()[0].problem.has_value(); }));
  nas.fail_below("One/B", 0);
  ASSERT_TRUE(run_until([&] { return !scanner->status()[0].problem; }));
  EXPECT_EQ(scanner->status()[0].chapters, 3);
  for (const auto& call : nas.calls("list")) EXPECT_THAT(call.path, testing::StartsWith("One/B"));
}

TEST_F(Scans, AScanThatIsStuckInAShareEndsOnceThatIsReplaced) {
  for (const char* page : {"One/A/1.cbz", "One/Remote/Old/1.cbz", "Two/C/1.cbz"}) nas.put(page);
  nas.mount("One/Remote");
  nas.hang_below("One/Remote/Old");
  start();
  ASSERT_TRUE(run_until(
      [&] { return std::ranges::count(nas.calls(), "One/Remote/Old", &support::FakeStorage::Call::path) > 0; }));
  nas.remove("One/Remote/Old");
  nas.put("One/Remote/New/1.cbz");
  mount("One/Remote");
  EXPECT_TRUE(reaches(0, "ready", 2));
}

TEST_F(Scans, WaitForRootsThatAreMissing) {
  start();
  ASSERT_TRUE(reaches(0, "missing", 0) && reaches(1, "missing", 0));
  EXPECT_FALSE(scanner->ready());
  nas.put("One/A/1.cbz");
  ASSERT_TRUE(reaches(0, "ready", 1));
  EXPECT_TRUE(scanner->ready());
  EXPECT_THAT(scanner->status()[1].problem, testing::Optional(HasSubstr("mounted")));
  EXPECT_EQ(times_logged("Two is missing"), 1);
}

TEST_F(Scans, LeaveARootThatWasAlwaysEmptyAloneUntilItIsUsed) {
  nas.put("One/A/1.cbz");
  nas.make_folder("Two");
  start(5ms);
  ASSERT_TRUE(run_until([&] { return std::ranges::count(scanned, "Two") == 5; }));
  nas.forget_calls();
  intervals = 0;
  ASSERT_TRUE(run_until([&] { return intervals > 50; }));
  EXPECT_THAT(nas.calls(), IsEmpty());

  nas.put("Two/B/1.cbz");
  scanner->in_use(path_of("Two/B/1.cbz"));
  EXPECT_TRUE(reaches(1, "ready", 1));
}

TEST_F(Scans, SayThatARootIsAFile) {
  nas.put("One");
  start();
  ASSERT_TRUE(reaches(0, "missing", 0));
  EXPECT_THAT(scanner->status()[0].problem, testing::Optional(HasSubstr("One is not a folder")));
}

TEST_F(Scans, ADeadShareHoldsUpOnlyItself) {
  for (const char* page : {"One/A/1.cbz", "One/Remote/1.cbz", "One/Z/1.cbz", "Two/C/1.cbz"}) nas.put(page);
  nas.mount("One/Remote");
  nas.hang_below("One/Remote");
  start();
  ASSERT_TRUE(reaches(1, "ready", 1) && reaches(0, "scanning", 2));
  nas.resume();
  EXPECT_TRUE(reaches(0, "ready", 3));
}

TEST_F(Scans, FoldersThatFailedAreTriedAgain) {
  for (const char* page : {"One/A/1.cbz", "One/B/1.cbz"}) nas.put(page);
  nas.fail_below("One/B", EIO);
  start();
  ASSERT_TRUE(reaches(0, "ready", 1));
  EXPECT_THAT(scanner->status()[0].problem, testing::Optional(HasSubstr("input/output error")));
  nas.fail_below("One/B", 0);
  EXPECT_TRUE(run_until([&] { return !scanner->status()[0].problem; }));
  EXPECT_EQ(scanner->status()[0].chapters, 2);
}

TEST_F(Scans, ArrivalsInAHugeFolderAreTakenInBatches) {
  constexpr int present = 4000, arriving = 10;
  for (int book = 0; book < present; ++book) nas.put("One/" + std::to_string(book) + ".cbz");
  start();
  ASSERT_TRUE(reaches(0, "ready", present));
  nas.forget_calls();
  for (int book = 0; book < arriving; ++book) {
    nas.put("One/New " + std::to_string(book) + ".cbz");
    scanner->rescan(path_of("One"));
    bool is_due = false;
    loop::Timer next_arrival(loop, [&] { is_due = true; });
    next_arrival.after(60ms);
    ASSERT_TRUE(run_until([&] { return is_due; }));
  }
  ASSERT_TRUE(reaches(0, "ready", present + arriving));
  EXPECT_LT(std::ranges::count(nas.calls("list"), "One", &support::FakeStorage::Call::path), arriving);
}

}  // namespace
}  // namespace pagewarm::scan
