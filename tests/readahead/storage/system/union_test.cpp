#include <gmock/gmock.h>

#include "readahead/storage/branch_search.h"
#include "readahead/storage/lookup.h"
#include "readahead/storage/system_storage.h"
#include "tests/support/fake_storage.h"
#include "tests/support/mergerfs.h"
#include "tests/support/scratch.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::storage {
namespace {

namespace fs = std::filesystem;
using support::Mounted;
using support::path_of;
using support::write_file;
using testing::ElementsAre;
using testing::IsEmpty;

/// Three disks, each a mount of its own. The third has none of the library yet.
class Unions : public testing::Test {
 protected:
  void SetUp() override {
    NEEDS_MERGERFS();
    for (const char* name : {"disk1", "disk2", "disk3"}) {
      create_directories(scratch / "real" / name);
      mounts.push_back(Mounted::bind(scratch / "real" / name, scratch / "mnt" / name));
    }
    write_file(disk(1) / "media/Show/1.mkv", "one");
    write_file(disk(2) / "media/Show/2.mkv", "two");
  }

  [[nodiscard]] fs::path disk(int number) const { return scratch / "mnt" / ("disk" + std::to_string(number)); }

  void join(const std::string& options = "") {
    mounts.push_back(Mounted::mergerfs(scratch / "mnt/disk*", pool, options));
  }

  /// Among this test's own mounts. Returns each branch's part of the library.
  std::vector<std::string> search(const fs::path& library, const std::vector<std::string>& named = {}) {
    storage.emplace(SystemStorage::Options{.folders = {library}});
    std::vector<Mount> table = read_mounts();
    std::erase_if(table, [&](const Mount& mount) {
      return mount.point != "/" && !is_within(mount.point, scratch.path().native());
    });
    const MountPoint point = *storage->mount_point_of({});
    found = BranchSearch(point, named).run(table);
    storage->set_branches(point, found.branches);
    std::vector<std::string> tops;
    tops.reserve(found.branches.size());
    for (const Branch& branch : found.branches) tops.push_back(fs::relative(branch.top, scratch.path()));
    return tops;
  }

  /// The file that an open gives, which has to agree with `stat`.
  std::string opened(const char* path) {
    const std::shared_ptr<File> file = storage->open(path_of(path)).value();
    EXPECT_EQ(file->attributes(), storage->stat(path_of(path)).value());
    return fs::read_symlink("/proc/self/fd/" + std::to_string(file->descriptor())).lexically_relative(scratch.path());
  }

  support::Scratch scratch;
  const fs::path pool = scratch / "pool";
  std::vector<Mounted> mounts;
  BranchSearch::Found found;
  std::optional<SystemStorage> storage;
};

TEST_F(Unions, AFileIsOpenedOnItsBranchAndListedByTheUnion) {
  join();
  EXPECT_THAT(search(pool / "media"), ElementsAre("mnt/disk1/media", "mnt/disk2/media", "mnt/disk3/media"));
  EXPECT_EQ(storage->mount_of(path_of("Show/2.mkv"))->point, pool);
  EXPECT_EQ(opened("Show/2.mkv"), "mnt/disk2/media/Show/2.mkv");
  EXPECT_EQ(storage->mount_of(path_of("Show/2.mkv"))->point, disk(2));
  EXPECT_EQ(storage->mount_of(path_of("Show"))->point, disk(2));
  EXPECT_EQ(storage->mount_at(path_of("Show/2.mkv"))->point, pool);
  EXPECT_THAT(storage->list(path_of("Show")).value(), testing::SizeIs(2));
  EXPECT_THAT(storage->mounts(), testing::SizeIs(4));
}

TEST_F(Unions, ACarriedFileIsOpenedOnItsNewBranchWhileTheOldIsStillOpen) {
  join();
  search(pool / "media");
  const auto old = storage->open(path_of("Show/1.mkv"));
  support::carry(disk(1) / "media/Show/1.mkv", disk(3) / "media/Show/1.mkv");
  EXPECT_EQ(opened("Show/1.mkv"), "mnt/disk3/media/Show/1.mkv");
  EXPECT_EQ(storage->mount_of(path_of("Show/1.mkv"))->point, disk(3));
}

TEST_F(Unions, AFileThatHasGrownIsOnItsBranchThoughTheUnionRemembersItsOldSize) {
  join("cache.attr=600,cache.entry=600");
  search(pool / "media");
  ASSERT_EQ(file_size(pool / "media/Show/1.mkv"), 3);
  write_file(disk(1) / "media/Show/1.mkv", "one, and more");
  EXPECT_EQ(opened("Show/1.mkv"), "mnt/disk1/media/Show/1.mkv");
}

TEST_F(Unions, ACopyThatIsHiddenByOneOutOfReachIsNotOpened) {
  write_file(disk(2) / "media/Show/1.mkv", "another");
  join();
  search(pool / "media");
  storage->set_branches(*storage->mount_point_of({}), {found.branches[1]});
  EXPECT_EQ(opened("Show/1.mkv"), "pool/media/Show/1.mkv");
  EXPECT_EQ(storage->mount_of(path_of("Show/1.mkv"))->point, pool);
}

TEST_F(Unions, OfTwoCopiesTheOneThatAReaderGetsIsOpened) {
  write_file(disk(2) / "media/Show/1.mkv", "a newer one");
  last_write_time(disk(2) / "media/Show/1.mkv", last_write_time(disk(1) / "media/Show/1.mkv") + 1h);
  for (const char* options : {"", "func.getattr=newest", "category.search=newest", "xattr=nosys"}) {
    join(options);
    search(pool / "media");
    EXPECT_EQ(support::read_file(scratch / opened("Show/1.mkv")), support::read_file(pool / "media/Show/1.mkv"))
        << options;
    mounts.pop_back();
  }
}

TEST_F(Unions, AnotherProgramsReadChoosesOnlyAmongEqualCopies) {
  write_file(disk(2) / "media/Show/1.mkv", "one");
  last_write_time(disk(2) / "media/Show/1.mkv", last_write_time(disk(1) / "media/Show/1.mkv"));
  write_file(disk(3) / "media/Show/1.mkv", "hidden by the others");
  join();
  search(pool / "media");
  storage->sightings().used(path_of("Show/1.mkv"), found.branches[2].id, Clock::now());
  EXPECT_EQ(opened("Show/1.mkv"), "mnt/disk1/media/Show/1.mkv");
  storage->sightings().used(path_of("Show/1.mkv"), found.branches[1].id, Clock::now());
  EXPECT_EQ(opened("Show/1.mkv"), "mnt/disk2/media/Show/1.mkv");
}

TEST_F(Unions, ALinkOnABranchLeadsNowhere) {
  write_file(scratch / "private/3.mkv", "secret");
  create_symlink(scratch / "private/3.mkv", disk(1) / "media/Show/out.mkv");
  // The union shows the first disk's folder, and so takes this link for a folder too.
  create_directory(disk(3) / "media");
  create_directory_symlink(scratch / "private", disk(3) / "media/Show");
  join();
  search(pool / "media");
  EXPECT_EQ(storage->open(path_of("Show/out.mkv")).error().fault, Fault::missing);
  EXPECT_EQ(opened("Show/3.mkv"), "pool/media/Show/3.mkv");
}

TEST_F(Unions, BranchesAreFoundWithoutMergerfsSayingAndAPlainCopyIsNone) {
  write_file(scratch / "real/backup/media/Show/1.mkv", "one");
  last_write_time(scratch / "real/backup/media/Show/1.mkv", last_write_time(disk(1) / "media/Show/1.mkv"));
  ASSERT_TRUE(support::eventually([&] {
    permissions(scratch / "real/backup/media/Show/1.mkv", fs::perms::owner_all);
    SystemStorage plain({.folders = {scratch / "real"}});
    return plain.stat(path_of("backup/media/Show/1.mkv"))->changed_ns !=
           plain.stat(path_of("disk1/media/Show/1.mkv"))->changed_ns;
  }));
  mounts.push_back(Mounted::bind(scratch / "real/backup", scratch / "mnt/backup"));
  join("xattr=nosys");
  EXPECT_THAT(search(pool / "media"), ElementsAre("mnt/disk1/media", "mnt/disk2/media"));
}

TEST_F(Unions, NamedBranchesMayHaveWildcardsAndAStrangerIsLeftOut) {
  write_file(scratch / "real/disk9/media/Other/1.mkv", "of another union");
  join("xattr=nosys");
  EXPECT_THAT(search(pool / "media", {scratch / "real/disk*"}),
              ElementsAre("real/disk1/media", "real/disk2/media", "real/disk3/media"));
}

TEST_F(Unions, OwnFilesOnABranchAreNotOpenedThroughTheUnion) {
  write_file(disk(2) / "appdata/pagewarm/sessions", "secret");
  write_file(disk(1) / "media/key.txt", "secret");
  write_file(disk(1) / "appdata/pagewarm/1.mkv", "in a folder of the same name");
  // As a container has it, under a name that says nothing.
  mounts.push_back(Mounted::bind(disk(2) / "appdata/pagewarm", scratch / "data"));
  join();
  storage.emplace(
      SystemStorage::Options{.folders = {pool}, .private_places = {scratch / "data", disk(1) / "media/key.txt"}});
  for (const char* own : {"appdata/pagewarm/sessions", "media/key.txt"}) {
    const auto file = storage->open(path_of(own));
    ASSERT_FALSE(file) << own;
    EXPECT_THAT(file.error().message, testing::HasSubstr("never served"));
  }
  EXPECT_TRUE(storage->open(path_of("appdata/pagewarm/1.mkv")));
  EXPECT_TRUE(storage->open(path_of("media/Show/1.mkv")));
}

TEST_F(Unions, OwnFilesOnTheUnionAreNotOpenedOnABranch) {
  write_file(disk(2) / "appdata/pagewarm/sessions", "secret");
  write_file(disk(2) / "appdata/pagewarm2/sessions", "in a folder of a longer name");
  write_file(disk(2) / "backup/appdata/pagewarm/1.mkv", "in a folder of the same name");
  join();
  mounts.push_back(Mounted::bind(pool / "appdata/pagewarm", scratch / "data"));
  mounts.push_back(Mounted::bind(disk(2) / "appdata", scratch / "library"));
  for (const auto& [library, own] :
       {std::pair(scratch / "library", "pagewarm/sessions"), std::pair(disk(2), "appdata/pagewarm/sessions")}) {
    storage.emplace(SystemStorage::Options{.folders = {library}, .private_places = {scratch / "data"}});
    const auto file = storage->open(path_of(own));
    ASSERT_FALSE(file) << own;
    EXPECT_THAT(file.error().message, testing::HasSubstr("never served"));
  }
  EXPECT_TRUE(storage->open(path_of("appdata/pagewarm2/sessions")));
  EXPECT_TRUE(storage->open(path_of("backup/appdata/pagewarm/1.mkv")));
}

TEST_F(Unions, UnraidsDisksAreThoseBesideItsSharesWithPoolsFirst) {
  const auto disk_at = [&](const char* name, const char* type) {
    return Mount{.device = name, .point = scratch / "mnt" / name, .type = type, .root = "/"};
  };
  const Mount library{.device = "user", .point = scratch / "library", .type = "fuse.shfs", .root = "/media"};
  const std::vector<Mount> table{
      disk_at("disk10", "xfs"),     disk_at("disk2", "xfs"),       disk_at("nvme", "btrfs"),
      disk_at("disks", "tmpfs"),    disk_at("remotes", "tmpfs"),   disk_at("disks/usb", "xfs"),
      disk_at("user", "fuse.shfs"), disk_at("user0", "fuse.shfs"), library};
  std::vector<std::string> tops;
  for (const Branch& branch : BranchSearch({{}, library.point, library}, {}).run(table).branches)
    tops.push_back(branch.top);
  EXPECT_THAT(tops, ElementsAre(scratch / "mnt/nvme/media", scratch / "mnt/disk2/media", scratch / "mnt/disk10/media"));
}

TEST_F(Unions, ADiskIsFoundWithoutALookupOnOneThatSleeps) {
  SKIP_UNLESS(look_up_cached("/").is_known, "needs Linux 5.12");
  support::SlowNas first({.attributes = 0s}, scratch / "first"), second({.attributes = 0s}, scratch / "second");
  write_file(first.source() / "1.mkv", "one");
  write_file(second.source() / "2.mkv", "two");
  const Mounted both = Mounted::mergerfs(first.path().string() + ":" + second.path().string(), pool);
  search(pool);
  first.forget_operations();
  const auto find = [&](const char* path, const std::vector<fs::path>& awake) {
    const auto mount = storage->find_disk(
        path_of(path), [&](const Mount& it) { return std::ranges::count(awake, fs::path(it.point)) > 0; });
    return mount ? mount->point : "unknown";
  };
  EXPECT_EQ(find("2.mkv", {}), "unknown");
  EXPECT_EQ(find("2.mkv", {second.path()}), second.path());
  EXPECT_EQ(find("2.mkv", {}), second.path());
  EXPECT_EQ(find("1.mkv", {second.path()}), "unknown");
  storage->keep_lookups({path_of("1.mkv"), path_of("2.mkv")});
  EXPECT_THAT(first.operations(), IsEmpty());
  EXPECT_EQ(find("none.mkv", {first.path(), second.path()}), pool);
}

TEST_F(Unions, ADiskIsNotNamedWhileTheUnionWouldWakeAnEarlierOne) {
  SKIP_UNLESS(look_up_cached("/").is_known, "needs Linux 5.12");
  join();
  search(pool / "media");
  write_file(disk(2) / "media/Show/new.mkv", "new");
  const auto asleep = [](const Mount&) { return false; };
  storage->keep_lookups({path_of("Show/new.mkv")});
  EXPECT_EQ(storage->find_disk(path_of("Show/new.mkv"), asleep), nullptr);
  const auto found_disk =
      storage->find_disk(path_of("Show/new.mkv"), [&](const Mount& it) { return it.point == disk(1); });
  ASSERT_NE(found_disk, nullptr);
  EXPECT_EQ(found_disk->point, disk(2));
}

TEST(Sightings, AreBoundedAndKeepWhatIsInUse) {
  Sightings sightings(16);
  sightings.found(path_of("A/forgotten"), 1);
  sightings.found(path_of("B/wanted"), 2);
  for (int file = 0; file < 100; ++file) {
    sightings.found(path_of("C/" + std::to_string(file)), 3);
    ASSERT_EQ(sightings.of(path_of("B/wanted")).branch, 2);
  }
  EXPECT_EQ(sightings.of(path_of("A/forgotten")).branch, no_branch);
}

TEST(Sightings, TellAMoverFromAnArrivalAndADeletion) {
  Sightings sightings;
  const Path file = path_of("A/1.mkv");
  EXPECT_FALSE(sightings.appeared(file, 1, {}));
  EXPECT_FALSE(sightings.appeared(file, 1, {}));
  EXPECT_TRUE(sightings.appeared(file, 2, {}));
  EXPECT_EQ(sightings.of(file).branch, 1);
  EXPECT_TRUE(sightings.vanished(file, 1, {}));
  EXPECT_EQ(sightings.of(file).branch, 2);
  EXPECT_FALSE(sightings.vanished(file, 2, {}));
  EXPECT_EQ(sightings.of(file).branch, no_branch);
}

}  // namespace
}  // namespace pagewarm::storage
