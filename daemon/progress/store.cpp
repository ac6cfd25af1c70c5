#include "daemon/progress/store.h"

#include <spdlog/spdlog.h>

#include <filesystem>

#include "base/escape.h"
#include "daemon/progress/schema.h"
#include "trace/measure.h"

namespace pagewarm::progress {
namespace {

/// Blobs sort by their bytes, so the paths below a folder are those from `first` up to, but without, `end`.
struct Below {
  std::string first, end;

  // No path sorts after the top's `end`, because no file system allows a name that long.
  explicit Below(const storage::Path& folder)
      : first(folder.is_top() ? "" : folder.text() + '/'),
        end(folder.is_top() ? std::string(4096, '\xff') : folder.text() + static_cast<char>('/' + 1)) {}
};

Error explained(const std::string& file, const Error& cause) {
  const char* way_out = cause.fault == Fault::broken
                            ? "The file is left untouched: restore it, or move it away to start afresh"
                            : "Check the folder's permissions and free space, and the limit on open files";
  return {Fault::system,
          fmt::format("saved pages are unavailable: {}: {}. {}", printable(file), cause.message, way_out), cause.code};
}

}  // namespace

Result<> Store::check() {
  return attempt([](Database&) { return Result<>{}; });
}

Result<> Store::save(const std::string& user, const Saved& saved) {
  const trace::Scope measured{trace::Category::database, "save"};
  Result<> written = attempt([&](Database& database) {
    return database.run(R"(REPLACE INTO saved_page
                           SELECT ?1, ?2, ?3, ?4, ?5, ?6, max(?7, ifnull(max(saved_at), 0) + 1) FROM saved_page
                           WHERE user = ?1)",
                        {user, saved.chapter, saved.series, saved.page, saved.number, saved.pages, saved.saved_at});
  });
  // Only a write shows that all is well again: reads go on working on a full disk.
  if (written && !std::exchange(logged_problem_, {}).empty()) spdlog::info("pages are being saved again");
  return written;
}

Result<std::optional<Saved>> Store::find(const std::string& user, const storage::Path& chapter) {
  auto rows = select(R"(SELECT chapter, series, page, number, pages, saved_at FROM saved_page
                        WHERE user = ?1 AND chapter = ?2)",
                     {user, chapter.text()});
  if (!rows) return fail(rows.error());
  return rows->empty() ? std::optional<Saved>() : std::move(rows->front());
}

Result<std::vector<Saved>> Store::recent(const std::string& user, const storage::Path& folder) {
  const Below below{folder};
  // Beside max(), SQLite takes the other columns from the row that holds it.
  return select(R"(SELECT chapter, series, page, number, pages, max(saved_at) AS latest FROM saved_page
                   WHERE user = ?1 AND chapter >= ?2 AND chapter < ?3
                   GROUP BY series ORDER BY latest DESC LIMIT ?4)",
                {user, below.first, below.end, max_recent});
}

Result<std::vector<Saved>> Store::in_folder(const std::string& user, const storage::Path& folder) {
  const Below below{folder};
  return select(R"(SELECT chapter, series, page, number, pages, saved_at FROM saved_page
                   WHERE user = ?1 AND chapter >= ?2 AND chapter < ?3
                     AND instr(substr(chapter, length(?2) + 1), x'2f') = 0
                   ORDER BY saved_at DESC LIMIT ?4)",
                {user, below.first, below.end, max_in_folder});
}

Result<std::vector<Saved>> Store::select(std::string_view sql, std::initializer_list<Database::Value> values) {
  const trace::Scope measured{trace::Category::database, "query"};
  std::vector<Saved> rows;
  const Result<> ran = attempt([&](Database& database) {
    rows.clear();
    return database.run(sql, values, [&](const Database::Row& row) {
      rows.push_back({row.bytes(0), row.bytes(1), row.bytes(2), row.integer(3), row.integer(4), row.integer(5)});
    });
  });
  if (!ran) return fail(ran.error());
  return rows;
}

Result<> Store::attempt(const Action& action) {
  if (database_ && database_->has_moved()) database_.reset();
  const bool was_open = database_.has_value();
  Result<> done = attempt_once(action);
  // A file that was opened on a read-only disk, or before a share was mounted again, stays unusable.
  if (!done && was_open) done = attempt_once(action);
  if (done) return done;

  Error problem = explained(file_, done.error());
  if (std::exchange(logged_problem_, problem.message) != problem.message) spdlog::error("{}", problem.message);
  return fail(std::move(problem));
}

Result<> Store::attempt_once(const Action& action) {
  if (!database_) {
    const trace::Scope measured{trace::Category::database, "open"};
    std::error_code opening_says_why;
    std::filesystem::create_directories(std::filesystem::path(file_).parent_path(), opening_says_why);
    Result<Database> opened = open_checked(file_);
    if (!opened) return fail(opened.error());
    database_ = std::move(*opened);
  }
  Result<> done = action(*database_);
  if (!done) database_.reset();
  return done;
}

}  // namespace pagewarm::progress
