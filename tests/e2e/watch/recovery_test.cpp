#include <fmt/core.h>

#include <deque>

#include "tests/e2e/watch/neighbour.h"

namespace pagewarm::support {
namespace {

namespace fs = std::filesystem;

bool has_watches(const Daemon& daemon, std::uint64_t count) {
  return eventually([&] { return status_of(daemon).watch.watches == count; });
}

TEST(Watching, FollowsFoldersThatAreAddedRenamedAndDeleted) {
  const Scratch scratch;
  const fs::path library = make_library(scratch / "library");
  const Daemon daemon({.library = library});
  EXPECT_EQ(status_of(daemon).watch.watches, 4);

  make_chapter(library / "New/Vol. 1/1", 3);
  EXPECT_TRUE(follows_reader(daemon, library, "New/Vol. 1/1"));
  fs::rename(library / "A", library / "Renamed");
  EXPECT_TRUE(follows_reader(daemon, library, "Renamed/2"));
  make_chapter(scratch / "Moved in/7", 3);
  fs::rename(scratch / "Moved in", library / "Moved in");
  EXPECT_TRUE(follows_reader(daemon, library, "Moved in/7"));

  fs::remove_all(library / "Renamed/1");
  make_chapter(library / "Renamed/1", 3);
  EXPECT_TRUE(follows_reader(daemon, library, "Renamed/1"));
  fs::remove_all(library / "New");
  fs::rename(library / "Renamed", scratch / "Moved out");
  EXPECT_TRUE(has_watches(daemon, 3));
}

TEST(Watching, FollowsAReaderIntoAChapterThatAnotherMachineAdded) {
  NEEDS_FUSE();
  const SlowNas nas({.attributes = 0s});
  make_library(nas.source(), {.chapters = 1});
  const Daemon daemon({.library = nas.path()});
  make_chapter(nas.source() / "A/2", 3);
  std::ignore = read_file(nas.path() / "A/1/001.jpg");
  ASSERT_TRUE(has_watches(daemon, 4));
  EXPECT_TRUE(follows_reader(daemon, nas.path(), "A/2"));
}

TEST(Watching, RecoversFromAnOverflow) {
  const Scratch scratch;
  const fs::path library = make_library(scratch.path());
  Daemon daemon({.library = library});
  const int room = std::stoi(read_file("/proc/sys/fs/inotify/max_queued_events"));
  const Descriptor one = open_file(library / "A/1/001.jpg"), other = open_file(library / "A/1/002.jpg");

  daemon.process().signal(SIGSTOP);
  const std::string state = fmt::format("/proc/{}/status", daemon.process().pid());
  ASSERT_TRUE(eventually([&] { return read_file(state).find("(stopped)") != std::string::npos; }));
  for (int each = 0; each <= room; ++each) read_a_little(each % 2 == 0 ? one : other);
  make_chapter(library / "Unnoticed/1", 3);
  daemon.process().signal(SIGCONT);

  EXPECT_TRUE(follows_reader(daemon, library, "Unnoticed/1"));
  EXPECT_EQ(status_of(daemon).watch.overflows, 1);
}

TEST(Watching, RecoversFromAnUnmountAndRemount) {
  NEEDS_FUSE();
  SlowNas nas;
  make_library(nas.source(), {.series = 2});
  const Daemon daemon({.library = nas.path()});
  ASSERT_TRUE(follows_reader(daemon, nas.path(), "A/1"));
  nas.unmount();
  ASSERT_TRUE(eventually([&] { return status_of(daemon).watch.watches <= 1; }));
  nas.mount();
  EXPECT_TRUE(follows_reader(daemon, nas.path(), "B/1"));
}

TEST(Watching, AShareThatIsMountedLateBelowTheLibraryIsScannedAloneAndWatched) {
  NEEDS_FUSE();
  SlowNas sleeping;
  make_library(sleeping.source());
  create_directories(sleeping.source() / "Late/Left over");
  const Daemon daemon({.library = sleeping.path()});
  sleeping.forget_operations();

  SlowNas late({}, sleeping.path() / "Late");
  make_library(late.source());
  late.mount();
  EXPECT_TRUE(follows_reader(daemon, sleeping.path(), "Late/A/1"));
  EXPECT_EQ(status_of(daemon).roots[0].chapters, 4);
  for (const Operation& each : sleeping.operations()) EXPECT_THAT(each.path, testing::Not(testing::StartsWith("A")));
}

TEST(Watching, AShareThatIsMountedLateOverAFolderWithSomethingInItIsWatched) {
  NEEDS_FUSE();
  SlowNas nas;
  make_library(nas.source());
  nas.unmount();
  create_directories(nas.path() / "A/downloads");
  const Daemon daemon({.library = nas.path()});
  nas.mount();
  EXPECT_TRUE(follows_reader(daemon, nas.path(), "A/2"));
}

TEST(Watching, ANewMountInPlaceOfADeadOneIsServedAndWatched) {
  NEEDS_ROOT();
  NEEDS_FUSE();
  SlowNas dead({.attributes = 0s});
  make_library(dead.source());
  const Daemon daemon({.library = dead.path()});
  dead.set({.hang = true});
  std::deque<HttpClient> stuck;
  for (int client = 0; client < 80; ++client) {
    stuck.emplace_back(daemon.port()).send({.target = fmt::format("/files/{}/1/001.jpg", client)});
  }
  ASSERT_TRUE(eventually([&] { return status_of(daemon).storage[0].running >= 64; }));
  ASSERT_EQ(run({"umount", "-l", "-c", dead.path()}).status, 0);

  SlowNas fresh({}, dead.path());
  make_library(fresh.source(), {.series = 2});
  fresh.mount();
  EXPECT_TRUE(follows_reader(daemon, fresh.path(), "B/1"));
  EXPECT_EQ(daemon.get("/files/B/2/001.jpg").status, 200);
  EXPECT_EQ(status_of(daemon).storage[0].health, "ok");
}

TEST(Watching, BeginsBeforeTheScanHasEnded) {
  NEEDS_FUSE();
  SlowNas nas;
  make_library(nas.source(), {.series = 1, .chapters = 1});
  // This share keeps the scan from ending.
  create_directories(nas.source() / "Slow");
  SlowNas slow({}, nas.path() / "Slow");
  slow.set({.hang = true});
  const Daemon daemon({.library = nas.path(), .wait_until_ready = false});
  EXPECT_TRUE(follows_reader(daemon, nas.path(), "A/1"));
}

/// A daemon in a user namespace, which has a limit on watches of its own.
class FewWatches : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_UNLESS(on_path("unshare") && run(limited_to(64, "true")).status == 0, "needs user namespaces");
    for (int each = 0; each < 200; ++each) make_chapter(library / chapter(each), 2, 16);
  }
  static std::string chapter(int number) { return fmt::format("{:c}/{}", 'A' + number / 20, number % 20 + 1); }
  static Arguments limited_to(int watches, const std::string& command) {
    return {"unshare", "--map-root-user", "sh", "-c",
            fmt::format("echo {} >/proc/sys/user/max_inotify_watches && {}", watches, command)};
  }
  void start() {
    const Variables variables{
        {"LIBRARY", library}, {"DATA", scratch / "data"}, {"LISTEN", "127.0.0.1:0"}, {"PROGRAM", program("pagewarmd")}};
    daemon.emplace(limited_to(64, R"(exec "$PROGRAM")"), Launch{.variables = variables});
    ASSERT_TRUE(eventually([&] { return status().ready; })) << daemon->err();
  }
  api::Status status() {
    const Outcome asked = run({program("pagewarm"), "status", "--json", "--data", scratch / "data"});
    return api::parse_status(asked.out).value_or(api::Status{});
  }
  bool follows(const std::string& chapter) {
    return follows_reader([&] { return status(); }, library, chapter);
  }

  Scratch scratch;
  fs::path library = scratch / "library";
  std::optional<Process> daemon;
};

TEST_F(FewWatches, SaysWhatToRaiseAndFollowsWhoeverListsAChapterIntoTheNext) {
  start();
  EXPECT_THAT(status().watch.problem.value_or(""), testing::HasSubstr("sysctl user.max_inotify_watches=512"));
  EXPECT_THAT(daemon->err(), testing::HasSubstr("of 211 folders are watched"));

  // More chapters than there are spare watches, and too few to look like a scan.
  for (int each = 0; each < 20; ++each) EXPECT_FALSE(fs::is_empty(library / chapter(each + 20)));
  const std::uint64_t watches = status().watch.watches;
  EXPECT_LE(watches, 48);
  EXPECT_FALSE(fs::is_empty(library / "A/3"));
  EXPECT_TRUE(follows("A/3"));
  EXPECT_TRUE(follows("A/4"));
}

}  // namespace
}  // namespace pagewarm::support
