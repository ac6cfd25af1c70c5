#include "daemon/progress/store.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "tests/support/scratch.h"

namespace pagewarm::progress {
namespace {

namespace fs = std::filesystem;
using support::read_file;
using support::write_file;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

storage::Path at(std::string_view text) { return *storage::Path::parse(text); }

Saved page_in(const std::string& chapter, std::int64_t saved_at = 1) {
  return {chapter, chapter.substr(0, chapter.find('/')), "3.jpg", 3, 20, saved_at};
}

std::vector<std::string> chapters_of(const Result<std::vector<Saved>>& rows) {
  std::vector<std::string> chapters;
  for (const Saved& saved : rows.value()) chapters.push_back(saved.chapter);
  return chapters;
}

class SavedPages : public testing::Test {
 protected:
  void save_in_order(std::initializer_list<const char*> chapters) {
    std::int64_t time = 0;
    for (const char* chapter : chapters) ASSERT_TRUE(store.save("ana", page_in(chapter, ++time)));
  }

  /// With this file in place, nothing works, the error says why, and the folder stays as it is.
  void expect_refused(const std::string& why) {
    const std::string before = read_file(file);
    const Result<> saved = store.save("ana", page_in("A/1"));
    ASSERT_FALSE(saved);
    EXPECT_THAT(saved.error().message, AllOf(HasSubstr(why), HasSubstr(file.string()), HasSubstr("move it away")));
    EXPECT_FALSE(store.find("ana", at("A/1")));
    EXPECT_TRUE(read_file(file) == before);
  }

  void run_sql(std::initializer_list<const char*> statements) {
    Result<Database> database = Database::open(file);
    for (const char* statement : statements) ASSERT_TRUE(database.value().run(statement)) << statement;
  }

  support::Scratch data;
  fs::path file = data / "progress.db";
  const std::string version_1 = read_file(fs::path(FIXTURES) / "version-1.db");
  Store store{file};
};

TEST_F(SavedPages, EachUserHasOnePageInEachChapter) {
  const Saved later{"A/1", "A", "9.jpg", 9, 20, 2};
  ASSERT_TRUE(store.save("ana", page_in("A/1")));
  ASSERT_TRUE(store.save("", page_in("A/1")));
  ASSERT_TRUE(store.save("ana", later));

  EXPECT_EQ(store.find("ana", at("A/1")).value(), later);
  EXPECT_EQ(store.find("", at("A/1")).value(), page_in("A/1"));
  EXPECT_EQ(store.find("ben", at("A/1")).value(), std::nullopt);
  EXPECT_EQ(store.find("ana", at("A/2")).value(), std::nullopt);
}

TEST_F(SavedPages, NamesKeepEveryByte) {
  const Saved odd{"\xff\xfe/'); DROP TABLE saved_page; --", "\xff\xfe", "\x83\x65%_\n.jpg", 1, 1, 1};
  ASSERT_TRUE(store.save("o'hara", odd));
  EXPECT_THAT(Store(file).recent("o'hara", {}).value(), ElementsAre(odd));
  EXPECT_THAT(store.in_folder("o'hara", at("\xff\xfe")).value(), ElementsAre(odd));
}

TEST_F(SavedPages, RecentHasTheLatestChapterOfEachSeries) {
  save_in_order({"A/2", "B/1", "A/Volume 1/1", "AB/1", "A 2/1"});
  EXPECT_THAT(chapters_of(store.recent("ana", {})), ElementsAre("A 2/1", "AB/1", "A/Volume 1/1", "B/1"));
  EXPECT_THAT(chapters_of(store.recent("ana", at("A"))), ElementsAre("A/Volume 1/1"));
  EXPECT_THAT(chapters_of(store.recent("ben", {})), IsEmpty());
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
  EXPECT_EQ(store.find("ana", at("A/1")).value(), (Saved{"A/1", "A", "003.jpg", 3, 20, 1'790'000'000'000}));
  EXPECT_TRUE(store.save("ana", page_in("A/2")));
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
  EXPECT_TRUE(store.save("ana", page_in("A/1")));
}

TEST_F(SavedPages, SavingGoesOnAfterTheFolderIsDeleted) {
  ASSERT_TRUE(store.check());
  fs::remove_all(data.path());
  ASSERT_TRUE(store.save("ana", page_in("A/1")));
  EXPECT_EQ(Store(file).find("ana", at("A/1")).value(), page_in("A/1"));
}

}  // namespace
}  // namespace pagewarm::progress
