#include "daemon/progress/store.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <filesystem>

#include "base/escape.h"
#include "base/text.h"
#include "base/time.h"
#include "daemon/data/schema.h"
#include "daemon/progress/accounts.h"
#include "trace/measure.h"

namespace pagewarm::progress {
namespace {

/// Blobs sort by their bytes, so the locations below a folder are those from `first` up to, but without, `end`.
struct Below {
  std::string first, end;

  explicit Below(const std::string& folder) : first(folder.ends_with('/') ? folder : folder + '/'), end(first) {
    ++end.back();
  }
};

constexpr std::string_view measured_mark = "from:";

/// The `wide` column, as in "4 12 from:3". Its readers pass over the words that they do not know.
std::string wide_column(const Saved& saved) {
  const std::string numbers = fmt::to_string(fmt::join(saved.wide, " "));
  return saved.measured_from ? fmt::format("{} {}{}", numbers, measured_mark, *saved.measured_from) : numbers;
}

void read_wide_column(std::string_view text, Saved& saved) {
  for (const std::string_view word : split(text, ' ')) {
    if (word.starts_with(measured_mark)) {
      saved.measured_from = parse_number<std::int64_t>(word.substr(measured_mark.size()));
    } else if (const auto number = parse_number<std::int64_t>(word)) {
      saved.wide.push_back(*number);
    }
  }
}

Error explained(const std::string& file, const Error& cause) {
  const char* way_out = cause.fault == Fault::broken
                            ? "The file is left untouched: restore it, or move it away to start afresh"
                            : "Check the folder's permissions and free space, and the limit on open files";
  return {Fault::system,
          fmt::format("saved pages are unavailable: {}: {}. {}", printable(file), cause.message, way_out), cause.code};
}

}  // namespace

Result<> Store::check() {
  return attempt([](data::Database&) { return Result<>{}; });
}

Result<> Store::save(const std::string& user, const Saved& saved, const storage::Path& series) {
  const trace::Scope measured{trace::Category::database, "save"};
  Result<> written = attempt([&](data::Database& database) {
    // A row from the future shows that the clock has stepped back. It is no later than this one, whatever its time.
    return database.run(R"(
        REPLACE INTO saved_page (user, chapter, series, page, number, pages, page_offset, saved_at, wide, recency)
        SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?10,
               ifnull((SELECT max(recency) + 1 FROM saved_page WHERE user = ?1 AND recency >= ?9), ?8)
        WHERE NOT EXISTS (SELECT 1 FROM saved_page
                          WHERE user = ?1 AND chapter = ?2 AND saved_at > ?8 AND saved_at <= ?9))",
                        {user, location_of(saved.chapter), location_of(series), saved.page, saved.number, saved.pages,
                         saved.offset, saved.saved_at, epoch_ms_now(), wide_column(saved)});
  });
  // Only a write shows that all is well again: reads go on working on a full disk.
  if (written && !std::exchange(logged_problem_, {}).empty()) spdlog::info("pages are being saved again");
  return written;
}

Result<std::optional<Saved>> Store::find(const std::string& user, const storage::Path& chapter) {
  auto rows = select(chapter, "FROM saved_page WHERE user = ?1 AND chapter = ?2", {user, location_of(chapter)});
  if (!rows) return fail(rows.error());
  return rows->empty() ? std::optional<Saved>() : std::move(rows->front());
}

Result<std::vector<Saved>> Store::recent(const std::string& user, const storage::Path& folder, std::size_t max_series) {
  const Below below{location_of(folder)};
  // Beside max(), SQLite takes the other columns from the row that holds it.
  auto rows = select(folder, R"(FROM (SELECT *, max(recency) AS latest FROM saved_page
                                      WHERE user = ?1 AND chapter >= ?2 AND chapter < ?3 GROUP BY series)
                                ORDER BY latest DESC)",
                     {user, below.first, below.end});
  if (rows) rows->resize(std::min(rows->size(), max_series));
  return rows;
}

Result<std::vector<Saved>> Store::in_folder(const std::string& user, const storage::Path& folder) {
  const Below below{location_of(folder)};
  // A root can be a chapter itself, and its location ends in a slash.
  auto rows = select(folder, R"(FROM saved_page WHERE user = ?1 AND chapter >= ?2 AND chapter < ?3
                                  AND (instr(substr(chapter, length(?2) + 1), x'2f') = 0 OR substr(chapter, -1) = x'2f')
                                ORDER BY recency DESC LIMIT ?4)",
                     {user, below.first, below.end, max_in_folder});
  if (rows) std::erase_if(*rows, [&](const Saved& saved) { return saved.chapter.parent() != folder; });
  return rows;
}

std::string Store::location_of(const storage::Path& path) const {
  const auto root = std::ranges::find_if(roots_, [&](const Root& each) { return each.top.contains(path); });
  return root == roots_.end() ? "" : root->location + std::string(root->top.rest_of(path));
}

std::optional<storage::Path> Store::path_at(std::string_view location, const storage::Path& within) const {
  for (const Root& root : roots_) {
    if (!location.starts_with(root.location)) continue;
    auto path = storage::Path::parse(fmt::format("{}/{}", root.top.text(), location.substr(root.location.size())));
    if (path && within.contains(*path)) return std::move(*path);
  }
  return std::nullopt;
}

Result<std::vector<Saved>> Store::select(const storage::Path& within, std::string_view clauses,
                                         std::initializer_list<data::Database::Value> values) {
  const trace::Scope measured{trace::Category::database, "query"};
  const std::string sql = fmt::format("SELECT chapter, page, number, pages, saved_at, page_offset, wide {}", clauses);
  std::vector<Saved> rows;
  const Result<> ran = attempt([&](data::Database& database) {
    rows.clear();
    return database.run(sql, values, [&](const data::Database::Row& row) {
      if (auto chapter = path_at(row.bytes(0), within)) {
        rows.push_back(
            {std::move(*chapter), row.bytes(1), row.integer(2), row.integer(3), row.integer(4), row.real(5)});
        read_wide_column(row.bytes(6), rows.back());
      }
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
  Result<> done = prepare();
  if (done) done = action(*database_);
  if (!done) database_.reset();
  return done;
}

/// Opens the file if need be, and brings it in line with the roots and the users.
Result<> Store::prepare() {
  if (!database_) {
    const trace::Scope measured{trace::Category::database, "open"};
    std::error_code opening_says_why;
    std::filesystem::create_directories(std::filesystem::path(file_).parent_path(), opening_says_why);
    Result<data::Database> opened = data::open_checked(file_);
    if (!opened) return fail(opened.error());
    database_ = std::move(*opened);
    adopted_users_.reset();
    if (Result<> adopted = adopt_roots(*database_, roots_); !adopted) return adopted;
  }
  if (users_ == adopted_users_) return {};
  adopted_users_ = users_;
  return adopt_users(*database_, *users_);
}

}  // namespace pagewarm::progress
