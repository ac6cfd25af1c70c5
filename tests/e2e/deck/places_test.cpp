#include "daemon/data/database.h"
#include "tests/e2e/deck/on_deck.h"
#include "tests/support/faults/data_disk.h"
#include "tests/support/mergerfs.h"

namespace pagewarm::support {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

class Places : public testing::Test {
 protected:
  /// 1.cbz and 2.cbz, in a size that no other series has.
  void make_series(const std::string& name) { make_archives(library_ / name, 2, ++pages_); }
  void start(const fs::path& data = {}) {
    daemon_.emplace(DaemonOptions{.library = library_, .data = data.empty() ? data_ : data});
  }
  void add(const std::string& path) { ASSERT_EQ(daemon_->command({"deck", "add", path}).status, 0) << path; }
  [[nodiscard]] bool has_save_problem(bool expected) const {
    return eventually([&] { return status_of(*daemon_).read_ahead.deck_problem.has_value() == expected; });
  }

  const Scratch scratch_;
  const fs::path library_ = scratch_ / "library", data_ = scratch_ / "data";
  int pages_ = 3;
  std::optional<Daemon> daemon_;
};

TEST_F(Places, FollowTheirChaptersWhetherOrNotTheDaemonSeesTheChange) {
  const std::array kinds{"Upgraded", "Renamed", "Moved", "Deleted", "Gone"};
  for (const std::string when : {"Seen ", "Unseen "}) {
    for (const char* kind : kinds) make_series(when + kind);
  }
  start();
  std::vector<std::string> expected;
  const auto change = [&](const std::string& when) {
    for (const char* kind : kinds) add(when + kind + "/1.cbz/003.jpg");
    if (when == "Unseen ") daemon_.reset();
    make_archives(scratch_ / "download", 1, 20);
    fs::remove(library_ / (when + "Upgraded/1.cbz"));
    fs::rename(scratch_ / "download/1.cbz", library_ / (when + "Upgraded/1 (2019) (Digital).cbz"));
    fs::rename(library_ / (when + "Renamed/1.cbz"), library_ / (when + "Renamed/First Light.cbz"));
    fs::rename(library_ / (when + "Moved"), library_ / (when + "Moved (2019)"));
    fs::remove(library_ / (when + "Deleted/1.cbz"));
    fs::remove_all(library_ / (when + "Gone"));
    for (const char* place : {"Upgraded/1 (2019) (Digital).cbz page 3", "Renamed/First Light.cbz page 3",
                              "Moved (2019)/1.cbz page 3", "Deleted/2.cbz page 1", "Gone/1.cbz not held"}) {
      expected.push_back(when + place);
    }
  };
  change("Seen ");
  ASSERT_TRUE(deck_comes_to(*daemon_, expected));
  change("Unseen ");
  start();
  EXPECT_TRUE(deck_comes_to(*daemon_, expected));
}

TEST_F(Places, AreAddedAndRemovedByTitleOrByAPathThatHasGone) {
  for (const char* name : {"Amber Road (2019)", "Volume 5", "Wold", "Wolf"}) make_series(name);
  start();
  for (const char* path : {"Amber Road (2019)/2.cbz/002.jpg", "Volume 5", "Wold", "Wolf"}) add(path);
  add("amber road");
  const std::vector<std::string> all{"Amber Road (2019)/2.cbz page 2", "Volume 5/1.cbz page 1", "Wold/1.cbz page 1",
                                     "Wolf/1.cbz page 1"};
  ASSERT_TRUE(deck_comes_to(*daemon_, all));
  EXPECT_THAT(daemon_->command({"deck", "add", "Wold", "--at", "5"}).err, HasSubstr("has no times"));
  EXPECT_EQ(daemon_->command({"deck", "add", "Wold", "--at", "1:99"}).status, 2);

  for (const char* stray : {"005.jpg", "Wold/005.jpg", "Wol", "", "."})
    EXPECT_NE(daemon_->command({"deck", "remove", stray}).status, 0) << stray;
  ASSERT_TRUE(deck_comes_to(*daemon_, all));

  fs::remove_all(library_ / "Wold");
  for (const char* name : {"amber road", "Wold/1.cbz", "Wolf/1.cbz/002.jpg"})
    EXPECT_EQ(daemon_->command({"deck", "remove", name}).status, 0) << name;
  daemon_->stop(SIGKILL);
  start();
  EXPECT_TRUE(deck_comes_to(*daemon_, {"Volume 5/1.cbz page 1"}));
}

TEST_F(Places, FromDeckJsonAreHeldAndADamagedOneHarmsNoOther) {
  for (const char* name : {"A", "D", "Bé 100%"}) make_archives(library_ / name, 1, 16);
  make_series("Far");
  std::string json = read_file(FIXTURES "/warm/deck-1.json");
  // Of a service that read whole chapters.
  json.insert(json.find(R"(],"mounts")"), R"(,{"chapter": "Far/1.cbz", "swallowsAhead": 1})");
  write_file(data_ / "deck.json", json);
  std::vector<std::string> expected{"A/1.cbz page 14", "D/1.cbz page 12", "Bé 100%/1.cbz page 3", "Far/1.cbz page 4"};
  start();
  ASSERT_TRUE(deck_comes_to(*daemon_, expected));
  EXPECT_EQ(status_of(*daemon_).totals.hits, 22);
  daemon_.reset();

  auto copy_with = [&, id = 100](const std::string& changes) mutable {
    const std::string sql = fmt::format(
        "CREATE TEMP TABLE copy AS SELECT * FROM place WHERE id = 3; UPDATE copy SET id = {}, location = '';"
        "UPDATE copy SET {}; INSERT INTO place SELECT * FROM copy",
        ++id, changes);
    ASSERT_TRUE(data::Database::open(data_ / "progress.db").value().run_script(sql.c_str())) << changes;
  };
  for (const char* chapter : {"''", "'/'", "'../A'", "'.hidden'", "x'4100'"})
    copy_with(std::string("chapter = ") + chapter);
  copy_with("id = -1");
  copy_with("source = 'jellyfin'");
  copy_with(
      "chapter = 'Far/2.cbz', page = 1 << 62, began = 1 << 61, pages = -1, seconds = 1e999, reason = 9, "
      "pace_ms = -5, took_ms = 1 << 62, at = -(1 << 62)");
  expected.emplace_back("Far/2.cbz page 4");
  start();
  EXPECT_TRUE(deck_comes_to(*daemon_, expected));
  EXPECT_EQ(status_of(*daemon_).totals.hits, 22);
}

TEST_F(Places, ComeBackOnceADamagedDatabaseIsRestored) {
  for (const char* name : {"A", "B"}) make_series(name);
  start();
  add("A");
  daemon_.reset();
  const std::string backup = read_file(data_ / "progress.db");
  write_file(data_ / "progress.db", std::string(9000, 'x'));
  start();
  ASSERT_TRUE(has_save_problem(true));
  EXPECT_THAT(daemon_->command({"deck", "add", "B"}).err, HasSubstr("move it away"));
  EXPECT_TRUE(deck_comes_to(*daemon_, {"B/1.cbz page 1"}));
  EXPECT_THAT(daemon_->command({"doctor"}).out, testing::ContainsRegex("problem +data +cannot keep the deck"));

  write_file(scratch_ / "backup", backup);
  fs::rename(scratch_ / "backup", data_ / "progress.db");
  EXPECT_TRUE(deck_comes_to(*daemon_, {"A/1.cbz page 1", "B/1.cbz page 1"}));
  ASSERT_TRUE(has_save_problem(false));
  daemon_->stop(SIGKILL);
  start();
  EXPECT_TRUE(deck_comes_to(*daemon_, {"A/1.cbz page 1", "B/1.cbz page 1"}));
}

TEST_F(Places, AreSavedOnceAFullDiskHasRoom) {
  NEEDS_ROOT();
  DataDisk disk;
  for (const char* name : {"A", "B"}) make_series(name);
  start(disk.data());
  add("A");
  disk.fill();
  EXPECT_EQ(daemon_->command({"deck", "add", "B"}).status, 1);
  EXPECT_EQ(daemon_->command({"deck", "remove", "A"}).status, 1);
  EXPECT_THAT(daemon_->command({"status"}).out, HasSubstr("a restart undoes changes to the deck"));
  disk.mend();
  EXPECT_TRUE(has_save_problem(false));
  daemon_->stop(SIGKILL);
  start(disk.data());
  EXPECT_TRUE(deck_comes_to(*daemon_, {"B/1.cbz page 1"}));
  daemon_.reset();
}

// FUSE renames a file that is deleted while it is open, and its folder then cannot be removed.
TEST_F(Places, OnFuseDoNotKeepASeriesFromBeingDeleted) {
  NEEDS_ROOT();
  NEEDS_FUSE();
  NEEDS_PROGRAM("bindfs");
  NEEDS_PROGRAM("ffmpeg");
  make_archives(scratch_ / "source/A", 3, 4);
  make_recording(scratch_ / "source/B/B S01E02.mkv", 8);
  fs::copy(scratch_ / "source/B/B S01E02.mkv", scratch_ / "source/B/B S01E01.mkv");
  const Mounted mounted = Mounted::bindfs(scratch_ / "source", library_);
  start();
  for (const char* series : {"A", "B"}) add(series);
  for (const char* chapter : {"A/1.cbz", "B/B S01E01.mkv"}) fs::remove(library_ / chapter);
  ASSERT_TRUE(deck_comes_to(*daemon_, {"A/2.cbz page 1", "B/B S01E02.mkv page 1"}));
  for (const char* series : {"A", "B"}) {
    // A reader's files stay open for longer than this.
    EXPECT_TRUE(eventually([&] { return run({"rm", "-r", library_ / series}).status == 0; }, 5s)) << series;
  }
  daemon_.reset();
}

}  // namespace
}  // namespace pagewarm::support
