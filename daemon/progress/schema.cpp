#include "daemon/progress/schema.h"

#include <fmt/core.h>

#include <array>
#include <filesystem>

namespace pagewarm::progress {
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

/// On failure the transaction stays open, and closing the database undoes it.
Result<> upgrade(Database& database, std::int64_t version) {
  Result<> ran = database.run("BEGIN IMMEDIATE");
  for (; ran && version < current_version; ++version) ran = database.run(steps[version]);
  if (ran) ran = database.run(fmt::format("PRAGMA application_id = {}", application_id));
  if (ran) ran = database.run(fmt::format("PRAGMA user_version = {}", version));
  if (ran) ran = database.run("COMMIT");
  return ran;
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

}  // namespace pagewarm::progress
