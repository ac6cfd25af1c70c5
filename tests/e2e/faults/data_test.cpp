#include <sys/mount.h>

#include "tests/e2e/faults/under_fault.h"
#include "tests/support/faults/data_disk.h"
#include "tests/support/skip.h"

namespace pagewarm::support {
namespace {

class DataFault : public UnderFault {
 protected:
  void SetUp() override {
    NEEDS_ROOT();
    NEEDS_FUSE();
    disk_.emplace();
  }

  void start_tracing(Arguments flags = {}) {
    flags.emplace_back("--trace");
    start({.flags = flags, .data = disk_->data()});
  }

  /// For a disk that refuses writes with `cause`, until `mend` is called.
  void expect_only_writes_to_fail(const std::string& cause, const std::function<void()>& mend) {
    for (int again = 0; again < 2; ++again) {
      EXPECT_TRUE(drops_lines());
      EXPECT_THAT(save("A/2", "004.jpg").body, HasSubstr("saved pages are unavailable"));
      EXPECT_THAT(daemon_->put("/api/profiler/mode", R"({"mode": "off"})").body, HasSubstr(cause));
      EXPECT_TRUE(serves("A/1/001.jpg"));
    }
    mend();
    expect_all_to_work();
    // The log waits to see more than a block written.
    for (int line = 0; line < 3; ++line) daemon_->get("/" + std::string(30'000, 'x'));
    EXPECT_EQ(times_said(cause + ". Trace lines are dropped"), 1);
    EXPECT_EQ(times_said("the trace is being written again"), 1);
    EXPECT_EQ(times_said("saved pages are unavailable"), 1);
    EXPECT_EQ(times_said("pages are being saved again"), 1);
    EXPECT_TRUE(eventually([&] { return !daemon_->trace_lines("drop").empty(); }));
  }

  void expect_all_to_work() {
    EXPECT_TRUE(eventually([&] { return answers_commands(); }));
    EXPECT_TRUE(traces());
    EXPECT_EQ(save("B/1", "003.jpg").status, 204);
    EXPECT_TRUE(has_saved("B/1", "003.jpg"));
    EXPECT_EQ(unreadable_lines(), 0);
    EXPECT_THAT(run(second_daemon()).err, HasSubstr("another pagewarmd"));
  }

  [[nodiscard]] Arguments second_daemon() const {
    return {program("pagewarmd"), "--library", library_, "--data", disk_->data(), "--listen", "127.0.0.1:0"};
  }

  std::optional<DataDisk> disk_;
};

TEST_F(DataFault, AFullDiskCostsOnlyWhatIsNew) {
  start_tracing();
  ASSERT_EQ(save("A/2", "002.jpg").status, 204);
  disk_->fill();
  expect_only_writes_to_fail("no space left on device", [&] {
    EXPECT_TRUE(has_saved("A/2", "002.jpg"));
    disk_->mend();
  });
}

TEST_F(DataFault, AReadOnlyDiskCostsOnlyWhatIsNew) {
  start_tracing();
  ASSERT_EQ(save("A/2", "002.jpg").status, 204);
  disk_->make_read_only();
  expect_only_writes_to_fail("read-only file system", [&] {
    EXPECT_TRUE(has_saved("A/2", "002.jpg"));
    disk_->mend();
  });
}

TEST_F(DataFault, AFirstStartOnAFullDiskServesPages) {
  disk_->fill();
  start_tracing();
  EXPECT_TRUE(serves("A/1/001.jpg"));
  EXPECT_TRUE(drops_lines());
  EXPECT_EQ(save("A/1", "002.jpg").status, 502);
  disk_->mend();
  expect_all_to_work();
  EXPECT_EQ(times_said("no space left on device; the pagewarm command"), 1);
  EXPECT_EQ(times_said("is in use again"), 1);
}

TEST_F(DataFault, ARestartOnAReadOnlyDiskServesPagesAndSavedPages) {
  start_tracing();
  ASSERT_EQ(save("A/2", "002.jpg").status, 204);
  daemon_.reset();
  disk_->make_read_only();
  start_tracing();
  EXPECT_TRUE(has_saved("A/2", "002.jpg"));
  EXPECT_THAT(run(second_daemon()).err, HasSubstr("another pagewarmd"));
  expect_only_writes_to_fail("read-only file system", [&] { disk_->mend(); });
  EXPECT_EQ(times_said("the pagewarm command will need --url"), 1);
}

TEST_F(DataFault, AHungDiskHoldsUpNoPageAndLosesNoSavedOne) {
  start_tracing({"--storage-timeout", "2"});
  ASSERT_TRUE(eventually([&] { return save("A/2", "002.jpg").status == 204; }));
  disk_->hang();
  const Reply waited = daemon_->get("/api/progress/A/2");
  EXPECT_EQ(waited.status, 504);
  EXPECT_THAT(waited.body, HasSubstr("DATA"));
  ASSERT_TRUE(daemon_->logs("does not answer"));
  EXPECT_TRUE(eventually([&] { return serves("A/1/001.jpg"); }));
  for (const char* route : {"/readyz", "/api/status", "/metrics"}) EXPECT_EQ(daemon_->get(route).status, 200) << route;

  disk_->mend();
  EXPECT_TRUE(eventually([&] { return has_saved("A/2", "002.jpg"); }));
  expect_all_to_work();
  EXPECT_EQ(times_said("does not answer"), 1);
  EXPECT_EQ(times_said("is in use again"), 1);
}

TEST_F(DataFault, AStartOnAHungDiskSaysSoAndWaits) {
  SlowNas hung({.hang = true}, disk_->data());
  Process daemon(second_daemon());
  ASSERT_TRUE(eventually([&] { return count_in(daemon.err(), "waiting for the disk that holds") == 1; }));
  // The lookups that were waiting are answered, and the next ones find the disk below.
  ASSERT_EQ(umount2(hung.path().c_str(), MNT_DETACH), 0);
  hung.set({});
  EXPECT_TRUE(eventually([&] { return count_in(daemon.err(), "is listening on") == 1; })) << daemon.err();
  EXPECT_EQ(count_in(daemon.err(), "waiting for the disk"), 1);
}

TEST_F(DataFault, DeletedDataIsMadeAgainWithItsLockAndSocket) {
  start_tracing();
  ASSERT_EQ(save("A/2", "002.jpg").status, 204);
  disk_->delete_data();
  EXPECT_TRUE(serves("A/1/001.jpg"));
  EXPECT_FALSE(has_saved("A/2", "002.jpg"));
  expect_all_to_work();
  EXPECT_EQ(times_said("were deleted or replaced"), 1);
}

TEST_F(DataFault, ADaemonThatHasLostDataToAnotherLeavesItsSocketAndTakesItBackLater) {
  start({.data = disk_->data()});
  daemon_->process().signal(SIGSTOP);
  disk_->delete_data();
  {
    const Daemon other({.library = library_, .flags = {"--no-read-ahead"}, .data = disk_->data()});
    daemon_->process().signal(SIGCONT);
    ASSERT_TRUE(daemon_->logs("another pagewarmd is using"));
    const Reply reply = HttpClient(Socket(disk_->data() / "pagewarmd.sock")).get("/api/status");
    EXPECT_FALSE(api::parse_status(reply.body).value().read_ahead.on);
  }
  EXPECT_TRUE(eventually([&] { return answers_commands(); }));
  EXPECT_EQ(times_said("another pagewarmd is using"), 1);
}

TEST_F(DataFault, TheSwitchSaysWhyItCannotMakeTheFlagFile) {
  start({.data = disk_->data()});
  disk_->fill();
  const Reply refused = daemon_->put("/api/trace", R"({"on": true})");
  EXPECT_EQ(refused.status, 502);
  EXPECT_THAT(refused.body, HasSubstr("trace.on: no space left on device"));
  disk_->mend();
  EXPECT_EQ(daemon_->put("/api/trace", R"({"on": true})").status, 200);
  EXPECT_TRUE(traces());
  disk_->delete_data();
  EXPECT_EQ(times_said("the trace is off"), 1);
}

TEST_F(DataFault, PeopleSignInWhateverTheDiskDoes) {
  write_file(scratch_ / "users", "ana:$2y$04$abcdefghijklmnopqrstuu2r9OfJnfCsdneAXAGHnS4UpFFP8WIrW\n");
  const DaemonOptions options{.flags = {"--users", scratch_ / "users"}, .data = disk_->data()};
  std::vector<std::string> cookies;
  const auto sign_in = [&] {
    const std::string cookie = daemon_->fetch({"POST", "/signin", {}, "user=ana&password=secret"}).header("Set-Cookie");
    cookies.push_back(cookie.substr(0, cookie.find(';')));
  };
  const auto are_all_let_in = [&] {
    return std::ranges::all_of(cookies, [&](const std::string& cookie) {
      return daemon_->get("/files/A/1/001.jpg", {{"Cookie", cookie}}).status == 200;
    });
  };
  start(options);
  for (const auto fault : {&DataDisk::fill, &DataDisk::make_read_only, &DataDisk::hang}) {
    (*disk_.*fault)();
    sign_in();
    EXPECT_TRUE(are_all_let_in());
    EXPECT_EQ(times_said("a restart undoes recent sign-ins"), 1);
  }
  disk_->mend();
  sign_in();
  ASSERT_TRUE(eventually([&] { return count_in(read_file(disk_->data() / "sessions"), " ana\n") == cookies.size(); }));
  start(options);
  EXPECT_TRUE(are_all_let_in());
}

TEST_F(DataFault, ARestartUndoesNoSignOutOnAFullDisk) {
  write_file(scratch_ / "users", "ana:$2y$04$abcdefghijklmnopqrstuu2r9OfJnfCsdneAXAGHnS4UpFFP8WIrW\n");
  const DaemonOptions options{.flags = {"--users", scratch_ / "users"}, .data = disk_->data()};
  const auto sign_in = [&] {
    const std::string cookie = daemon_->fetch({"POST", "/signin", {}, "user=ana&password=secret"}).header("Set-Cookie");
    return Headers{{"Cookie", cookie.substr(0, cookie.find(';'))}};
  };
  const auto stores = [&](std::size_t sessions) {
    return eventually([&] { return count_in(read_file(disk_->data() / "sessions"), " ana\n") == sessions; });
  };
  start(options);
  const Headers phone = sign_in();
  const Headers laptop = sign_in();
  ASSERT_TRUE(stores(2));

  disk_->fill();
  ASSERT_EQ(daemon_->fetch({"POST", "/signout", laptop}).status, 204);
  ASSERT_TRUE(stores(1));
  start(options);
  EXPECT_EQ(daemon_->get("/files/A/1/001.jpg", laptop).status, 401);
  EXPECT_EQ(daemon_->get("/files/A/1/001.jpg", phone).status, 200);
}

}  // namespace
}  // namespace pagewarm::support
