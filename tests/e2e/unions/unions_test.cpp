#include <sys/xattr.h>

#include "base/text.h"
#include "tests/e2e/watch/neighbour.h"
#include "tests/support/mergerfs.h"

namespace pagewarm::support {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> branches_in(const api::Status& status) {
  const auto joined = std::ranges::find(status.storage, "fuse.mergerfs", &api::MountStatus::type);
  return joined != status.storage.end() ? joined->branches : std::vector<std::string>();
}

class Union : public testing::Test {
 protected:
  void SetUp() override {
    NEEDS_MERGERFS();
    for (const int number : {1, 2, 3}) create_directories(disk(number));
    make_chapter(disk(1) / "media/A/1", 3);
    make_chapter(disk(2) / "media/A/2", 3);
  }

  [[nodiscard]] fs::path disk(int number) const { return scratch / "mnt" / ("disk" + std::to_string(number)); }
  [[nodiscard]] Mounted join() const { return Mounted::mergerfs(scratch / "mnt/disk*", pool); }

  /// Runs doctor as in a container, which has the library at /library, nothing at the host's paths, and these mounts.
  [[nodiscard]] Outcome doctor_in_a_container(const std::vector<std::pair<fs::path, std::string>>& volumes) const {
    std::string script = "set -e; mkdir -p library; mount --bind pool/media library; ";
    for (const auto& [from, to] : volumes)
      script += fmt::format("mkdir -p {1}; mount --bind {0} {1}; ", from.string(), to);
    script += R"(umount -l pool; mount -t tmpfs none mnt; exec "$0" doctor --data data library)";
    return run({"unshare", "--mount", "sh", "-c", script, program("pagewarm")}, {.folder = scratch.path()});
  }

  Scratch scratch;
  const fs::path pool = scratch / "pool", library = pool / "media";
};

TEST_F(Union, AReadersPageIsExactAndTheNextVolumeIsWarmedOnItsOwnDiskAlone) {
  SlowNas first, second, third;
  make_archives(first.source() / "S", 1);
  make_archives(second.source() / "S", 1);
  rename(second.source() / "S/1.cbz", second.source() / "S/2.cbz");
  make_archives(third.source() / "T", 1);
  const Mounted joined = Mounted::mergerfs(
      fmt::format("{}:{}=RO:{}", first.path().string(), second.path().string(), third.path().string()), pool);
  const Daemon daemon({.library = pool});
  EXPECT_THAT(branches_in(status_of(daemon)), ElementsAre(first.path(), second.path(), third.path()));

  turn_pages(daemon, 5, 10, [&](int page) { read_page_in(pool / "S/1.cbz", page); });
  EXPECT_TRUE(eventually([&] {
    const std::vector<api::ReaderStatus> readers = status_of(daemon).readers;
    return readers.size() == 1 && readers[0].page == 10 && readers[0].exact;
  }));
  EXPECT_TRUE(eventually([&] { return second.bytes_read("S/2.cbz") > archived_page_bytes; }));
  EXPECT_EQ(third.bytes_read(), 0);
}

TEST_F(Union, IsLeftAloneWhenSomethingElseIsMounted) {
  SlowNas first({.attributes = 0s}, scratch / "nas1"), second({.attributes = 0s}, scratch / "nas2");
  make_library(first.source());
  const Mounted joined = Mounted::mergerfs(scratch / "nas*", pool);
  const Daemon daemon({.library = pool, .flags = {"--library", disk(1), "--union-branches", scratch / "nas*"}});
  first.forget_operations();
  second.forget_operations();
  // Each is a change to the library, so that the daemon can be seen to have dealt with it.
  // A scan can see the chapters first, and a mount that is gone before the table is read would leave no sign there.
  const auto comes_to = [&](std::uint64_t chapters, int mounts) {
    return eventually([&] {
      const api::Status status = status_of(daemon);
      return status.roots[1].chapters == chapters &&
             std::ranges::count(status.storage, (disk(1) / "other").string(), &api::MountStatus::point) == mounts;
    });
  };
  for (const std::uint64_t chapters : {2, 3}) {
    {
      const Mounted other = Mounted::bind(disk(2) / "media", disk(1) / "other");
      ASSERT_TRUE(comes_to(chapters, 1));
    }
    ASSERT_TRUE(comes_to(1, 0));
    make_chapter(disk(2) / "media/A/3", 1);
  }
  EXPECT_THAT(first.operations(), IsEmpty());
  EXPECT_THAT(second.operations(), IsEmpty());
}

TEST_F(Union, ServingIsNotTakenForANeighbourAndFollowsAMover) {
  const Mounted joined = join();
  const Daemon daemon({.library = library});
  const std::string page = read_file(disk(1) / "media/A/1/003.jpg");
  ASSERT_TRUE(eventually([&] { return status_of(daemon).watch.seen == 1; }));
  EXPECT_EQ(daemon.get("/files/A/2/001.jpg").status, 200);
  EXPECT_EQ(daemon.get("/api/list/A/2").status, 200);
  ASSERT_TRUE(comes_to_rest(daemon));
  EXPECT_EQ(status_of(daemon).watch.seen, 1);

  carry(disk(1) / "media/A/1/003.jpg", disk(3) / "media/A/1/003.jpg");
  EXPECT_EQ(daemon.get("/files/A/1/003.jpg").body, page);
}

TEST_F(Union, EachChangeIsToldOnceAndAMoverIsNoArrivalOrDeletion) {
  write_file(disk(1) / "media/A/3.cbz", "three");
  write_file(disk(1) / "media/A/4.part", "four");
  const Mounted joined = join();
  const Daemon daemon({.library = library, .flags = {"--verbose"}});
  carry(disk(1) / "media/A/3.cbz", disk(2) / "media/A/3.cbz");
  rename(library / "A/4.part", library / "A/4.cbz");
  rename(library / "A/4.cbz", library / "A/04.cbz");
  remove(library / "A/3.cbz");
  rename(library / "A", library / "B");
  create_directory(library / "Last");
  ASSERT_TRUE(daemon.logs("created: Last"));

  std::vector<std::string> changes;
  const std::string log = daemon.log();
  for (const std::string_view line : split(log, '\n')) {
    if (const auto at = line.find("debug: "); at != line.npos && !line.substr(at + 7).starts_with("read-ahead"))
      changes.emplace_back(line.substr(at + 7));
  }
  EXPECT_THAT(changes,
              ElementsAre("carried: A/3.cbz", "carried: A/3.cbz", "arrived: A/4.cbz", "renamed: A/4.cbz to A/04.cbz",
                          "deleted: A/3.cbz", "renamed: A to B", "created: Last"));
}

TEST_F(Union, ABranchThatGainsTheLibraryIsWatchedAndLosesItsWatchesWithIt) {
  const Mounted joined = join();
  const Daemon daemon({.library = library});
  const std::uint64_t before = status_of(daemon).watch.watches;
  EXPECT_EQ(before, 4 + 3 + 3);
  for (int round = 0; round < 2; ++round) {
    const std::string chapter = "A/" + std::to_string(3 + round);
    make_chapter(disk(3) / "media" / chapter, 3);
    EXPECT_TRUE(follows_reader(daemon, disk(3) / "media", chapter));
    remove_all(disk(3) / "media");
    EXPECT_TRUE(eventually([&] { return status_of(daemon).watch.watches <= before + 1 + round; }));
  }
}

TEST_F(Union, ThatIsMountedLateIsFoundAndSoIsABranchThatItGains) {
  const Daemon daemon({.library = library, .wait_until_ready = false});
  const Mounted joined = join();
  ASSERT_TRUE(eventually([&] { return branches_in(status_of(daemon)).size() == 3; }));
  EXPECT_TRUE(follows_reader(daemon, library, "A/2"));

  make_chapter(scratch / "new/media/B/1", 3);
  const std::string addition = "+>" + (scratch / "new").string();
  ASSERT_EQ(setxattr((pool / ".mergerfs").c_str(), "user.mergerfs.branches", addition.data(), addition.size(), 0), 0);
  EXPECT_TRUE(eventually([&] { return branches_in(status_of(daemon)).size() == 4; }));
  EXPECT_TRUE(follows_reader(daemon, scratch / "new/media", "B/1"));
}

TEST_F(Union, WhoseBranchesAreUnknownIsStillFollowedAndCanBeToldThem) {
  const Mounted joined = Mounted::mergerfs(scratch / "mnt/disk*", pool, "xattr=nosys");
  const Daemon blind({.library = library});
  EXPECT_THAT(branches_in(status_of(blind)), IsEmpty());
  EXPECT_TRUE(blind.logs("out of reach"));
  EXPECT_TRUE(follows_reader(blind, library, "A/2"));

  const Daemon told({.library = library, .flags = {"--union-branches", scratch / "mnt/disk*"}});
  EXPECT_THAT(branches_in(status_of(told)), ElementsAre(disk(1), disk(2), disk(3)));
}

TEST_F(Union, DoctorGivesTheVolumesThatAContainerLacks) {
  const Mounted joined = join();
  const auto volume = [&](int number) { return fmt::format("-v {0}:{0}:ro", disk(number).string()); };
  const Outcome none = doctor_in_a_container({});
  EXPECT_EQ(none.status, 1);
  EXPECT_THAT(none.out, ContainsRegex("problem +union"));
  EXPECT_THAT(none.out, HasSubstr(volume(1) + " " + volume(2)));

  const Outcome one = doctor_in_a_container({{disk(1), "whole"}});
  EXPECT_THAT(one.out, ContainsRegex("warning +union"));
  EXPECT_THAT(one.out, HasSubstr("container: " + volume(2)));

  EXPECT_THAT(doctor_in_a_container({{disk(2) / "media", "part"}, {disk(1), "whole"}}).out,
              ContainsRegex("ok +union [^\n]*/whole, [^\n]*/part"));
  EXPECT_THAT(doctor_in_a_container({{scratch / "mnt", "host"}}).out,
              ContainsRegex("ok +union [^\n]*/host/disk1, [^\n]*/host/disk2"));
}

TEST_F(Union, AnEmptyDiskIsToldByItsNameOnlyBesideAKnownOne) {
  create_directory(disk(3) / "media");
  create_directory(scratch / "unrelated");
  const Mounted joined = join();
  const fs::path unrelated = scratch / "unrelated";
  EXPECT_THAT(doctor_in_a_container({{unrelated, "backup/disk1"}}).out, ContainsRegex("problem +union"));
  EXPECT_THAT(doctor_in_a_container({{unrelated, "backup/disk1"},
                                     {unrelated, "backup/disk3"},
                                     {disk(3), "host/disk3"},
                                     {disk(1), "host/disk1"},
                                     {disk(2), "host/disk2"}})
                  .out,
              ContainsRegex("ok +union [^\n]*/host/disk1, [^\n]*/host/disk2, [^\n]*/host/disk3,"));
}

TEST_F(Union, DoctorWarnsOfOneThatDropsWhatIsWarmed) {
  const Mounted joined = Mounted::mergerfs(scratch / "mnt/disk*", pool, "dropcacheonclose=true");
  EXPECT_THAT(run({program("pagewarm"), "doctor", "--data", scratch / "data", library}).out,
              ContainsRegex("warning +union[^\n]*dropcacheonclose=false"));
}

}  // namespace
}  // namespace pagewarm::support
