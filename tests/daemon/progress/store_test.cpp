#include "daemon/progress/store.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "base/time.h"
#include "tests/support/scratch.h"

namespace pagewarm::progress {
namespace {

namespace fs = std::filesystem;
using support::read_file;
using support::write_file;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;

storage::Path at(std::string_view text) { return *storage::Path::parse(text); }

Saved page_in(const std::string& chapter, std::int64_t saved_at = 1) { return {at(chapter), "3.jpg", 3, 20, saved_at}; }

std::vector<std::string> chapters_of(const Result<std::vector<Saved>>& rows) {
  std::vector<std::string> chapters;
  for (const Saved& saved : rows.value()) chapters.push_back(saved.chapter.text());
  return chapters;
}

/// The series is the chapter's first folder.
Result<> save(Store& store, const std::string& user, const Saved& saved) {
  const std::string& chapter = saved.chapter.text();
  return store.save(user, saved, at(chapter.substr(0, chapter.find('/'))));
}

class SavedPages : public testing::Test {
 protected:
  void save_in_order(std::initializer_list<const char*> chapters) {
    for (const char* chapter : chapters) ASSERT_TRUE(save(store, "ana", page_in(chapter, ++time)));
  }

  /// With this file in place, nothing works, the error says why, and the folder stays as it is.
  void expect_refused(const std::string& why) {
    const std::string before = read_file(file);
    const Result<> saved = save(store, "ana", page_in("A/1"));
    ASSERT_FALSE(saved);
    EXPECT_THAT(saved.error().message, AllOf(HasSubstr(why), HasSubstr(file.string()), HasSubstr("move it away")));
    EXPECT_FALSE(store.find("ana", at("A/1")));
    EXPECT_TRUE(read_file(file) == before);
  }

  /// As after a restart with these roots.
  [[nodiscard]] Store serving(const std::vector<std::string>& folders) const { return {file, roots_of(folders)}; }

  std::vector<std::string> recent_with(const std::vector<std::string>& folders) const {
    return chapters_of(serving(folders).recent("ana", {}, 12));
  }

  void save_with(const std::vector<std::string>& folders, const std::string& chapter) {
    Store restarted = serving(folders);
    ASSERT_TRUE(restarted.save("ana", page_in(chapter, ++time), at(chapter).parent()));
  }

  /// Whether Ana's page in A/1 is hers once the users file has held each of these in turn.
  bool is_anas_after(std::initializer_list<const char*> files) {
    for (const char* text : files) {
      store.set_users(std::make_shared<api::Users>(api::parse_users(text).value()));
      EXPECT_TRUE(store.check());
    }
    return store.find("ana", at("A/1")).value().has_value();
  }

  void run_sql(std::initializer_list<const char*> statements) {
    Result<data::Database> database = data::Database::open(file);
    for (const char* statement : statements) ASSERT_TRUE(database.value().run(statement)) << statement;
  }

  std::int64_t time = 0;
  support::Scratch data;
  fs::path file = data / "progress.db";
  const std::string version_1 = read_file(fs::path(FIXTURES) / "version-1.db");
  Store store = serving({"/comics"});
};

TEST_F(SavedPages, EachUserHasOnePageInEachChapter) {
  const Saved later{at("A/1"), "9.jpg", 9, 20, 2, 0.25, {4, 12}, 3};
  ASSERT_TRUE(save(store, "ana", page_in("A/1")));
  ASSERT_TRUE(save(store, "", page_in("A/1")));
  ASSERT_TRUE(save(store, "ana", later));

  EXPECT_EQ(store.find("ana", at("A/1")).value(), later);
  EXPECT_EQ(store.find("", at("A/1")).value(), page_in("A/1"));
  EXPECT_EQ(store.find("ben", at("A/1")).value(), std::nullopt);
  EXPECT_EQ(store.find("ana", at("A/2")).value(), std::nullopt);
}

TEST_F(SavedPages, NamesKeepEveryByte) {
  const Saved odd{at("\xff\xfe/'); DROP TABLE saved_page; --"), "\x83\x65%_\n.jpg", 1, 1, 1};
  ASSERT_TRUE(save(store, "o'hara", odd));
  EXPECT_THAT(serving({"/comics"}).recent("o'hara", {}, 12).value(), ElementsAre(odd));
  EXPECT_THAT(store.in_folder("o'hara", at("\xff\xfe")).value(), ElementsAre(odd));
}

TEST_F(SavedPages, RecentHasTheLatestChapterOfEachSeries) {
  save_in_order({"A/2", "B/1", "A/Volume 1/1", "AB/1", "A 2/1"});
  EXPECT_THAT(chapters_of(store.recent("ana", {}, 12)), ElementsAre("A 2/1", "AB/1", "A/Volume 1/1", "B/1"));
  EXPECT_THAT(chapters_of(store.recent("ana", at("A"), 12)), ElementsAre("A/Volume 1/1"));
  EXPECT_THAT(chapters_of(store.recent("ben", {}, 12)), IsEmpty());
}

TEST_F(SavedPages, AFolderHasOnlyItsOwnChapters) {
  save_in_order({"é/1", "é/2", "é/Volume 1/1", "é0/1", "one-shot.cbz"});
  EXPECT_THAT(chapters_of(store.in_folder("ana", at("é"))), ElementsAre("é/2", "é/1"));
  EXPECT_THAT(chapters_of(store.in_folder("ana", {})), ElementsAre("one-shot.cbz"));
}

TEST_F(SavedPages, OtherUsersOfTheMachineCannotReadThem) {
  ASSERT_TRUE(store.check());
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(SavedPages, Version1Opens) {
  write_file(file, version_1);
  EXPECT_EQ(store.find("ana", at("A/1")).value(), (Saved{at("A/1"), "003.jpg", 3, 20, 1'790'000'000'000}));
  EXPECT_TRUE(save(store, "ana", page_in("A/2")));
}

TEST_F(SavedPages, Version1KeepsItsRootWhenAnotherIsAddedLater) {
  write_file(file, version_1);
  run_sql({"INSERT INTO saved_page VALUES (x'616e61', CAST('one-shot.cbz' AS BLOB), x'', x'31', 1, 2, 5)"});
  EXPECT_THAT(recent_with({"/comics"}), ElementsAre("A/1", "one-shot.cbz"));
  EXPECT_THAT(recent_with({"/manga", "/comics"}), ElementsAre("comics/A/1", "comics/one-shot.cbz"));
}

TEST_F(SavedPages, Version1OpensWithWhatASecondRootHadHidden) {
  write_file(file, version_1);
  run_sql(
      {"INSERT INTO saved_page VALUES (x'616e61', CAST('manga/B/1' AS BLOB), CAST('manga/B' AS BLOB), x'31', 1, 2, "
       "5)"});
  Store both = serving({"/manga", "/comics"});
  EXPECT_TRUE(both.find("ana", at("comics/A/1")).value());
  EXPECT_TRUE(both.find("ana", at("manga/B/1")).value());
  EXPECT_FALSE(both.find("ana", at("comics/B/1")).value());
}

TEST_F(SavedPages, Version2Opens) {
  write_file(file, read_file(fs::path(FIXTURES) / "version-2.db"));
  EXPECT_EQ(store.find("ana", at("A/1")).value(), (Saved{at("A/1"), "003.jpg", 3, 20, 1'790'000'000'000, 0.5, {2}}));
  EXPECT_TRUE(is_anas_after({"ana:$6$1"}));
}

TEST_F(SavedPages, Version3Opens) {
  write_file(file, read_file(fs::path(FIXTURES) / "version-3.db"));
  EXPECT_EQ(store.find("ana", at("A/1")).value().value().page, "003.jpg");
  EXPECT_TRUE(save(store, "ana", page_in("A/2")));
}

TEST_F(SavedPages, AnOlderSaveThatComesLateChangesNothing) {
  ASSERT_TRUE(save(store, "ana", page_in("A/2", 20)));
  ASSERT_TRUE(save(store, "ana", page_in("A/2", 10)));
  ASSERT_TRUE(save(store, "ana", page_in("A/1", 5)));
  EXPECT_THAT(store.recent("ana", {}, 12).value(), ElementsAre(page_in("A/2", 20)));
}

TEST_F(SavedPages, SavingGoesOnAfterTheClockStepsBack) {
  const std::int64_t now = epoch_ms_now();
  for (const char* chapter : {"A/1", "A/2"}) ASSERT_TRUE(save(store, "ana", page_in(chapter, now + 86'400'000)));
  ASSERT_TRUE(save(store, "ana", page_in("A/1", now)));
  EXPECT_THAT(store.recent("ana", {}, 12).value(), ElementsAre(page_in("A/1", now)));
}

TEST_F(SavedPages, StayWithTheirRootAsOthersComeAndGo) {
  save_with({"/a/comics"}, "A/1");
  save_with({"/a/comics", "/b/comics"}, "comics (2)/B/1");
  EXPECT_THAT(recent_with({"/a/comics", "/b/comics"}), ElementsAre("comics (2)/B/1", "comics/A/1"));
  EXPECT_THAT(recent_with({"/b/comics", "/a/comics/"}), ElementsAre("comics/B/1", "comics (2)/A/1"));
  EXPECT_THAT(recent_with({"/b/comics"}), ElementsAre("B/1"));
  EXPECT_THAT(recent_with({"/a/comics"}), ElementsAre("A/1"));
}

TEST_F(SavedPages, FollowALibraryToAnotherPathAndBack) {
  save_with({"/mnt/nas/comics"}, "A/1");
  save_with({"/library"}, "B/1");
  save_with({"/library/comics"}, "A/2");
  EXPECT_THAT(recent_with({"/library/comics"}), ElementsAre("A/2", "B/1"));
  EXPECT_THAT(recent_with({"/mnt/nas/comics"}), ElementsAre("A/2", "B/1"));
}

TEST_F(SavedPages, FollowSeveralRootsByTheirNames) {
  const std::vector<std::string> before{"/nas/a/comics", "/nas/b/comics", "/nas/manga"};
  for (const char* chapter : {"comics/A/1", "comics (2)/B/1", "manga/C/1"}) save_with(before, chapter);
  EXPECT_THAT(recent_with({"/manga", "/b/comics", "/a/comics"}),
              ElementsAre("manga/C/1", "comics/B/1", "comics (2)/A/1"));
  EXPECT_THAT(recent_with({"/manga"}), ElementsAre("C/1"));
}

TEST_F(SavedPages, AreNotLostToALibraryThatStoodInForAWhile) {
  save_with({"/comics"}, "A/1");
  save_with({"/manga"}, "B/1");
  EXPECT_THAT(recent_with({"/comics", "/manga"}), IsSupersetOf({"comics/A/1", "manga/B/1"}));
}

TEST_F(SavedPages, AreFoundFromAFolderAboveAndInNestedRoots) {
  save_with({"/nas/comics"}, "A/1");
  EXPECT_TRUE(serving({"/nas"}).find("ana", at("comics/A/1")).value());
  Store nested = serving({"/nas", "/nas/comics"});
  EXPECT_THAT(chapters_of(nested.in_folder("ana", at("comics/A"))), ElementsAre("comics/A/1"));
  EXPECT_THAT(chapters_of(nested.in_folder("ana", at("nas/comics/A"))), ElementsAre("nas/comics/A/1"));
}

TEST_F(SavedPages, OutlastANewPasswordALockOutAndARemovalThatIsUndone) {
  write_file(file, version_1);
  EXPECT_TRUE(is_anas_after({"ana:$6$1", "ana:$6$2"}));
  EXPECT_TRUE(is_anas_after({"ana:$apr1$unusable\nben:$6$b", "ana:$6$3"}));
  EXPECT_TRUE(is_anas_after({"", "ana:$6$4"}));
  EXPECT_TRUE(is_anas_after({"# removed ana: 1\nben:$6$b", "ana:$6$4"}));
}

TEST_F(SavedPages, DoNotPassToANewUserOfTheSameName) {
  write_file(file, version_1);
  EXPECT_FALSE(is_anas_after({"ben:$6$b", "ana:$6$1"}));
  EXPECT_TRUE(store.find("ana:1", at("A/1")).value());

  save_in_order({"A/1"});
  EXPECT_FALSE(is_anas_after({"# removed ana: 1\nana:$6$2"}));
  save_in_order({"A/1"});
  EXPECT_TRUE(is_anas_after({"# removed ana: 1\nana:$6$3", "ana:$6$4", "# removed ana: 1\nana:$6$5"}));
  EXPECT_FALSE(is_anas_after({"# removed ana: 2\nana:$6$6"}));
}

TEST_F(SavedPages, ANewerVersionIsLeftAlone) {
  write_file(file, version_1);
  run_sql({"PRAGMA user_version = 1000"});
  expect_refused("a newer pagewarm wrote it (schema version 1000");
}

TEST_F(SavedPages, ANewerVersionsWriteAheadLogIsLeftAlone) {
  write_file(file, version_1);
  run_sql({"PRAGMA journal_mode = WAL", "PRAGMA user_version = 1000"});
  const std::string log = read_file(data / "progress.db-wal");
  ASSERT_FALSE(log.empty());
  expect_refused("a newer pagewarm wrote it");
  EXPECT_TRUE(read_file(data / "progress.db-wal") == log);
}

TEST_F(SavedPages, AnotherProgramsDatabaseIsLeftAlone) {
  run_sql({"CREATE TABLE recipes (name)"});
  expect_refused("not a pagewarm database");
}

TEST_F(SavedPages, ADamagedFileIsLeftAlone) {
  constexpr std::size_t first_page = 4096;
  for (const std::string& bytes : {std::string("x"), std::string(9000, 'x'), version_1.substr(0, first_page + 100),
                                   version_1.substr(0, first_page) + std::string(first_page, '\x55')}) {
    write_file(file, bytes);
    expect_refused("saved pages are unavailable");
  }
}

TEST_F(SavedPages, MovingADamagedFileAwayIsEnough) {
  write_file(file, std::string(9000, 'x'));
  ASSERT_FALSE(store.check());
  fs::rename(file, data / "damaged.db");
  EXPECT_TRUE(save(store, "ana", page_in("A/1")));
}

TEST_F(SavedPages, SavingGoesOnAfterTheFolderIsDeleted) {
  ASSERT_TRUE(store.check());
  fs::remove_all(data.path());
  ASSERT_TRUE(save(store, "ana", page_in("A/1")));
  EXPECT_EQ(serving({"/comics"}).find("ana", at("A/1")).value(), page_in("A/1"));
}

}  // namespace
}  // namespace pagewarm::progress
