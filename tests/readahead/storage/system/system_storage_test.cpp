#include "readahead/storage/system_storage.h"

#include <gmock/gmock.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include "tests/support/fake_storage.h"
#include "tests/support/scratch.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::storage {
namespace {

using support::path_of;
using support::write_file;
using testing::UnorderedElementsAre;

std::vector<std::string> names_in(Storage& storage, const char* folder) {
  std::vector<std::string> names;
  const Result<std::vector<Entry>> entries = storage.list(path_of(folder));
  for (const Entry& entry : entries.value()) names.push_back(entry.name);
  return names;
}

class Links : public testing::Test {
 protected:
  Links() {
    write_file(scratch_ / "library/A/1.jpg", "page");
    write_file(scratch_ / "library/.users", "secret");
    write_file(scratch_ / "library-private/2.jpg", "secret");
    std::filesystem::create_symlink(scratch_ / "library/A/1.jpg", scratch_ / "library/absolute.jpg");
    std::filesystem::create_symlink("A", scratch_ / "library/relative");
    std::filesystem::create_symlink("../library-private", scratch_ / "library/out");
    std::filesystem::create_symlink(".users", scratch_ / "library/hidden.jpg");
    std::filesystem::create_symlink("loop", scratch_ / "library/loop");
    std::filesystem::create_symlink("library", scratch_ / "shortcut");
    mkfifo((scratch_ / "library/fifo.jpg").c_str(), 0600);
  }

  support::Scratch scratch_;
};

TEST_F(Links, AreFollowedOnlyWithinTheLibrary) {
  for (const char* root : {"library", "shortcut"}) {
    SystemStorage storage({.folders = {scratch_ / root}});
    EXPECT_THAT(names_in(storage, ""), UnorderedElementsAre("A", "absolute.jpg", "relative"));
    EXPECT_TRUE(storage.open(path_of("absolute.jpg")));
    EXPECT_TRUE(storage.open(path_of("relative/1.jpg")));
    for (const char* path : {"out/2.jpg", "hidden.jpg", "loop", "fifo.jpg"}) {
      EXPECT_EQ(storage.open(path_of(path)).error().fault, Fault::missing) << path;
    }
    EXPECT_FALSE(storage.list(path_of("out")));
  }
}

TEST_F(Links, LeadOutWhenThatIsAllowed) {
  SystemStorage storage({.folders = {scratch_ / "library"}, .follow_symlinks = true});
  EXPECT_THAT(names_in(storage, "out"), UnorderedElementsAre("2.jpg"));
}

TEST_F(Links, NeverLeadToAPrivatePlace) {
  write_file(scratch_ / "state/users", "secret");
  write_file(scratch_ / "state/other.jpg", "page");
  std::filesystem::create_symlink("state/users", scratch_ / "users");
  std::filesystem::create_symlink("../state", scratch_ / "library/state");
  SystemStorage storage({.folders = {scratch_ / "library"},
                         .follow_symlinks = true,
                         .private_places = {scratch_ / "library-private", scratch_ / "users"}});
  EXPECT_THAT(names_in(storage, ""), testing::Not(testing::Contains("out")));
  EXPECT_THAT(storage.open(path_of("out/2.jpg")).error().message, testing::HasSubstr("own files"));
  EXPECT_FALSE(storage.open(path_of("state/users")));
  EXPECT_TRUE(storage.open(path_of("state/other.jpg")));
}

TEST_F(Links, ARootThatIsPointedElsewhereServesNoPrivatePlace) {
  write_file(scratch_ / "data/perf/1.jpg", "secret");
  write_file(scratch_ / "data/comics/1.jpg", "page");
  SystemStorage storage(
      {.folders = {scratch_ / "shortcut"}, .private_places = {scratch_ / "data", scratch_ / "data/perf"}});
  const auto serves = [&](const char* root, const char* path) {
    std::filesystem::remove(scratch_ / "shortcut");
    std::filesystem::create_symlink(root, scratch_ / "shortcut");
    return storage.open(path_of(path)).has_value();
  };
  EXPECT_FALSE(serves(".", "data/perf/1.jpg"));
  EXPECT_TRUE(serves(".", "library/A/1.jpg"));
  EXPECT_FALSE(serves("data", "perf/1.jpg"));
  EXPECT_FALSE(serves("data/perf", "1.jpg"));
  EXPECT_TRUE(serves("data/comics", "1.jpg"));
}

TEST(SystemStorage, SeveralRootsAreTopLevelFoldersWithDistinctNames) {
  const support::Scratch scratch;
  write_file(scratch / "new/comics/1.jpg", "new");
  SystemStorage storage({.folders = {scratch / "old/comics", scratch / "new/comics/", scratch / "new/comics"}});
  EXPECT_THAT(names_in(storage, ""), UnorderedElementsAre("comics", "comics (2)"));
  EXPECT_EQ(storage.stat(path_of("comics (2)/1.jpg"))->size, 3);
  EXPECT_FALSE(storage.stat(path_of("other/1.jpg")));
}

TEST(SystemStorage, AnOpenFileIsSharedUntilItChanges) {
  const support::Scratch scratch;
  write_file(scratch / "1.jpg", "old");
  SystemStorage storage({.folders = {scratch.path()}});
  const std::shared_ptr<File> first = *storage.open(path_of("1.jpg"));
  EXPECT_EQ(*storage.open(path_of("1.jpg")), first);
  write_file(scratch / "1.jpg", "longer");
  EXPECT_EQ((*storage.open(path_of("1.jpg")))->attributes().size, 6);
}

TEST(SystemStorage, WarmingAndReadingRaiseNoAccessEvent) {
  const support::Scratch scratch;
  write_file(scratch / "1.jpg", "page");
  const Descriptor events(inotify_init1(IN_NONBLOCK));
  inotify_add_watch(events.get(), scratch.path().c_str(), IN_ACCESS);
  char event[256];

  SystemStorage storage({.folders = {scratch.path()}});
  const std::shared_ptr<File> file = *storage.open(path_of("1.jpg"));
  std::string bytes(9, '-');
  EXPECT_TRUE(file->warm({0, 4}));
  EXPECT_EQ(*file->read(1, bytes), 3);
  EXPECT_EQ(bytes, "age------");
  EXPECT_LT(read(events.get(), event, sizeof event), 0);

  EXPECT_EQ(support::read_file(scratch / "1.jpg"), "page");
  EXPECT_GT(read(events.get(), event, sizeof event), 0);
}

TEST(SystemStorage, WarmingFetchesTheExtentAndNoMore) {
  NEEDS_FUSE();
  support::SlowNas nas;
  write_file(nas.source() / "1.cbz", support::page_bytes("1", 4 << 20));
  SystemStorage storage({.folders = {nas.path()}});
  const std::shared_ptr<File> file = *storage.open(path_of("1.cbz"));
  const Extent page{1 << 20, 512 << 10};
  EXPECT_EQ(file->residency(page), Residency::cold);
  EXPECT_TRUE(file->warm(page));
  EXPECT_GE(nas.bytes_read(), page.length);
  EXPECT_LT(nas.bytes_read(), 2 * page.length);
  file->evict(page);
  EXPECT_EQ(file->residency(page), Residency::cold);

  nas.set({.read_errors = true});
  EXPECT_EQ(file->warm(page).error().code, EIO);
}

}  // namespace
}  // namespace pagewarm::storage
