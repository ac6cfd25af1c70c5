#include "daemon/data/database.h"

#include <fcntl.h>
#include <sqlite3.h>

#include <cerrno>

#include "base/descriptor.h"

namespace pagewarm::data {
namespace {

/// Long enough for a backup tool to finish its copy.
constexpr int busy_timeout_ms = 2000;

int bind_value(sqlite3_stmt* statement, int index, const Database::Value& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) return sqlite3_bind_int64(statement, index, *number);
  if (const auto* real = std::get_if<std::optional<double>>(&value)) {
    return *real ? sqlite3_bind_double(statement, index, **real) : sqlite3_bind_null(statement, index);
  }
  const auto bytes = std::get<std::string_view>(value);
  // A null pointer would bind NULL.
  return sqlite3_bind_blob64(statement, index, bytes.empty() ? "" : bytes.data(), bytes.size(), SQLITE_STATIC);
}

}  // namespace

std::int64_t Database::Row::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::optional<double> Database::Row::real(int column) const {
  if (sqlite3_column_type(statement_, column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_double(statement_, column);
}

std::string Database::Row::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return data == nullptr ? std::string() : std::string(data, sqlite3_column_bytes(statement_, column));
}

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close(connection); }

Result<Database> Database::open(const std::string& file) {
  if (!Descriptor(::open(file.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0600))) return fail_errno(errno, "open it");

  sqlite3* connection = nullptr;
  const int status = sqlite3_open_v2(file.c_str(), &connection, SQLITE_OPEN_READWRITE, nullptr);
  Database database;
  database.connection_.reset(connection);
  if (status != SQLITE_OK) return database.last_error();
  sqlite3_busy_timeout(connection, busy_timeout_ms);
  // Closing a database that keeps a write-ahead log, as a later version's may, would otherwise rewrite it.
  sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  return database;
}

bool Database::has_moved() const {
  int moved = 0;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

Result<> Database::run(std::string_view sql, std::initializer_list<Value> values,
                       const std::function<void(const Row&)>& each_row) {
  sqlite3_stmt* raw = nullptr;
  int status = sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &raw, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement{raw, sqlite3_finalize};
  if (status != SQLITE_OK) return last_error();

  int index = 0;
  for (const Value& value : values) {
    if (bind_value(raw, ++index, value) != SQLITE_OK) return last_error();
  }
  while ((status = sqlite3_step(raw)) == SQLITE_ROW) {
    if (each_row) each_row(Row{raw});
  }
  if (status != SQLITE_DONE) return last_error();
  return {};
}

Result<> Database::run_script(const char* sql) {
  if (sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr) != SQLITE_OK) return last_error();
  return {};
}

Result<std::int64_t> Database::integer(std::string_view sql) {
  std::int64_t number = 0;
  if (auto ran = run(sql, {}, [&](const Row& row) { number = row.integer(0); }); !ran) return fail(ran.error());
  return number;
}

Result<> Database::transaction(const std::function<Result<>()>& steps) {
  Result<> ran = run("BEGIN IMMEDIATE");
  if (ran) ran = steps();
  return ran ? run("COMMIT") : ran;
}

tl::unexpected<Error> Database::last_error() const {
  const int status = sqlite3_errcode(connection_.get());
  const bool damaged = status == SQLITE_CORRUPT || status == SQLITE_NOTADB;
  return fail(damaged ? Fault::broken : Fault::system, sqlite3_errmsg(connection_.get()));
}

}  // namespace pagewarm::data
