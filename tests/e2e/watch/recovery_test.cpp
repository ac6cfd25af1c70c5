#include <fmt/core.h>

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
