#include "daemon/data/schema.h"

#include <fmt/core.h>

#include <array>
#include <filesystem>

namespace pagewarm::data {
namespace {

constexpr std::int64_t application_id = 0x7077726d;  // "pwrm"

// Step N turns version N into N + 1. Add steps, each with a fixture in the tests; never change one.
// SQLite's default rollback journal stays, because a write-ahead log does not work where DATA is on a network share.
constexpr std::array steps{
    R"(CREATE TABLE saved_page (
         user BLOB NOT NULL,
         chapter BLOB NOT NULL,
         series BLOB NOT NULL,
         page BLOB NOT NULL,
         number INTEGER NOT NULL,
         pages INTEGER NOT NULL,
         saved_at INTEGER NOT NULL,
         PRIMARY KEY (user, chapter)
       ) WITHOUT ROWID)",

    // From here on, `chapter` and `series` are absolute locations. Version 1's library paths are for `adopt_roots`.
    // `recency` orders a user's pages as `saved_at` would if the clock never stepped back.
    R"(ALTER TABLE saved_page ADD COLUMN page_offset REAL;
       ALTER TABLE saved_page ADD COLUMN wide BLOB NOT NULL DEFAULT x'';
       ALTER TABLE saved_page ADD COLUMN recency INTEGER NOT NULL DEFAULT 0;
       UPDATE saved_page SET recency = saved_at;
       CREATE TABLE root (location BLOB PRIMARY KEY, is_served INTEGER NOT NULL) WITHOUT ROWID;
       CREATE TABLE distinct_roots (one BLOB, other BLOB, PRIMARY KEY (one, other)) WITHOUT ROWID;
       CREATE TABLE account (
         user BLOB PRIMARY KEY,
         password_stamp BLOB NOT NULL DEFAULT x'',
         removal BLOB NOT NULL DEFAULT x'',
         is_absent INTEGER NOT NULL DEFAULT 0,
         predecessors INTEGER NOT NULL DEFAULT 0
       ) WITHOUT ROWID;
       INSERT INTO account (user) SELECT DISTINCT user FROM saved_page WHERE user != x'')",

    // The deck. `location` outlasts another --library, and `chapter` a move of the library.
    R"(CREATE TABLE place (
         id INTEGER PRIMARY KEY,
         location BLOB NOT NULL, chapter BLOB NOT NULL, size INTEGER NOT NULL,
         page INTEGER NOT NULL, pages INTEGER NOT NULL, began INTEGER NOT NULL, took_ms INTEGER NOT NULL,
         pace_ms INTEGER NOT NULL, seconds REAL, certainty INTEGER NOT NULL,
         source BLOB NOT NULL, reason INTEGER NOT NULL, user BLOB NOT NULL, user_removal BLOB NOT NULL,
         viewer BLOB NOT NULL, at INTEGER NOT NULL,
         is_neighbours INTEGER NOT NULL, is_outrun INTEGER NOT NULL, attention_ms INTEGER NOT NULL,
         unchecked_ms INTEGER NOT NULL, origin INTEGER NOT NULL
       );
       CREATE TABLE total (name BLOB PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
       CREATE TABLE wake_time (mount BLOB PRIMARY KEY, ms INTEGER NOT NULL) WITHOUT ROWID)",
};
constexpr auto current_version = std::ssize(steps);

Result<> check_intact(Database& database) {
  std::string finding;
  auto ran = database.run("PRAGMA quick_check(1)", {}, [&](const Database::Row& row) { finding = row.bytes(0); });
  if (!ran || finding == "ok") return ran;
  return fail(Fault::broken, "it is damaged");
}

/// 0 for a new file.
Result<std::int64_t> stored_version(Database& database, const std::string& file) {
  // Reading comes first: it undoes a write that a crash cut short, which can leave the file empty again.
  const Result<std::int64_t> owner = database.integer("PRAGMA application_id");
  if (!owner) return fail(owner.error());
  if (std::error_code unknown; std::filesystem::is_empty(file, unknown)) return 0;

  Result<std::int64_t> version = database.integer("PRAGMA user_version");
  if (!version) return version;
  if (*version > current_version) {
    return fail(Fault::broken, fmt::format("a newer pagewarm wrote it (schema version {}; this one reads up to {})",
                                           *version, current_version));
  }
  if (*owner != application_id || *version < 1) return fail(Fault::broken, "it is not a pagewarm database");
  return version;
}

Result<> upgrade(Database& database, std::int64_t version) {
  return database.transaction([&] {
    Result<> ran = database.run(fmt::format("PRAGMA application_id = {}", application_id));
    for (; ran && version < current_version; ++version) ran = database.run_script(steps[version]);
    return ran ? database.run(fmt::format("PRAGMA user_version = {}", version)) : ran;
  });
}

}  // namespace

Result<Database> open_checked(const std::string& file) {
  Result<Database> database = Database::open(file);
  if (!database) return database;
  const Result<std::int64_t> version = stored_version(*database, file);
  if (!version) return fail(version.error());

  Result<> ready = check_intact(*database);
  if (ready && *version < current_version) ready = upgrade(*database, *version);
  if (!ready) return fail(ready.error());
  return database;
}

}  // namespace pagewarm::data
