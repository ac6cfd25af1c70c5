#include "daemon/progress/roots.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "readahead/storage/roots.h"

namespace pagewarm::progress {
namespace {

using Locations = std::set<std::string>;

/// What the database knows of earlier runs' roots.
struct History {
  Locations served, gone;
  std::set<std::pair<std::string, std::string>> distinct;  ///< Pairs that are known to be two libraries.
};

Result<History> read_history(data::Database& database) {
  History history;
  Result<> ran = database.run("SELECT location, is_served FROM root", {}, [&](const data::Database::Row& row) {
    (row.integer(1) != 0 ? history.served : history.gone).insert(row.bytes(0));
  });
  const auto add_pair = [&](const data::Database::Row& row) { history.distinct.emplace(row.bytes(0), row.bytes(1)); };
  if (ran) ran = database.run("SELECT one, other FROM distinct_roots", {}, add_pair);
  if (!ran) return fail(ran.error());
  return history;
}

Result<> note_distinct(data::Database& database, const std::string& one, const std::string& other) {
  return database.run("INSERT OR IGNORE INTO distinct_roots VALUES (?1, ?2), (?2, ?1)", {one, other});
}

Result<> note_served(data::Database& database, const Locations& served) {
  Result<> ran = database.run("UPDATE root SET is_served = 0");
  for (const std::string& location : served) {
    if (ran) ran = database.run("REPLACE INTO root VALUES (?1, 1)", {location});
    for (const std::string& other : served) {
      if (ran && location < other) ran = note_distinct(database, location, other);
    }
  }
  return ran;
}

/// Copies the pages below `from`, but for those of a root inside it. Of two for one chapter, the newer stays.
Result<> copy_pages(data::Database& database, const std::string& from, const std::string& to) {
  return database.run(R"(
      REPLACE INTO saved_page (user, chapter, series, page, number, pages, saved_at, page_offset, wide, recency)
      SELECT user, new_chapter, new_series, page, number, pages, saved_at, page_offset, wide, recency
      FROM (SELECT *, CAST(?2 || ifnull(substr(chapter, length(?1) + 1), '') AS BLOB) AS new_chapter,
                      CAST(?2 || ifnull(substr(series, length(?1) + 1), '') AS BLOB) AS new_series
            FROM saved_page) AS old
      WHERE substr(CAST(chapter || '/' AS BLOB), 1, length(?1)) = ?1
        AND NOT EXISTS (SELECT 1 FROM root
                        WHERE length(location) > length(?1) AND substr(old.chapter, 1, length(location)) = location
                          AND substr(location, 1, length(?1)) = ?1)
        AND NOT EXISTS (SELECT 1 FROM saved_page
                        WHERE user = old.user AND chapter = new_chapter AND recency >= old.recency))",
                      {from, to});
}

/// How many folders' names two locations share at their ends.
std::ptrdiff_t likeness(const std::string& one, const std::string& other) {
  const auto differs = std::ranges::mismatch(std::views::reverse(one), std::views::reverse(other)).in1;
  return std::count(one.rbegin(), differs, '/');
}

/// A root that has gone may now be any that was never served beside it. Those whose names are most like it get its
/// pages.
Result<> pass_on(data::Database& database, const std::string& gone, Locations heirs, const History& history) {
  std::erase_if(heirs, [&](const std::string& heir) { return history.distinct.contains({gone, heir}); });
  std::ptrdiff_t best = 0;
  for (const std::string& heir : heirs) best = std::max(best, likeness(gone, heir));
  Result<> ran;
  for (const std::string& heir : heirs) {
    if (ran)
      ran = likeness(gone, heir) == best ? copy_pages(database, gone, heir) : note_distinct(database, gone, heir);
  }
  return ran;
}

/// Version 1 saved library paths, and not the roots that they were in. A path that starts with the name of one of
/// several roots is that root's. Any other was saved under a single root, which is one of the first run's.
Result<> place_library_paths(data::Database& database, const std::vector<Root>& roots, bool is_first_run) {
  Result<> ran;
  for (const auto& [top, location] : roots) {
    if (top.is_top()) continue;
    const std::string prefix = top.text() + '/';
    if (ran) ran = copy_pages(database, prefix, location);
    if (ran)
      ran = database.run("DELETE FROM saved_page WHERE substr(CAST(chapter || '/' AS BLOB), 1, length(?1)) = ?1",
                         {prefix});
  }
  for (const Root& root : roots) {
    if (ran && is_first_run) ran = copy_pages(database, "", root.location);
  }
  return ran;
}

}  // namespace

std::vector<Root> roots_of(const std::vector<std::string>& folders) {
  const storage::Roots library(folders);
  std::vector<Root> roots;
  for (const storage::Path& top : library.tops()) {
    const std::string location = *library.given_location(top);
    roots.push_back({top, location.ends_with('/') ? location : location + '/'});
  }
  return roots;
}

Result<> adopt_roots(data::Database& database, const std::vector<Root>& roots) {
  Locations served;
  for (const Root& root : roots) served.insert(root.location);
  Result<History> history = read_history(database);
  if (!history) return fail(history.error());
  if (history->served == served) return {};

  const bool is_first_run = history->served.empty();
  history->gone.merge(history->served);
  std::erase_if(history->gone, [&](const std::string& location) { return served.contains(location); });
  return database.transaction([&] {
    Result<> ran = note_served(database, served);
    if (ran) ran = place_library_paths(database, roots, is_first_run);
    for (const std::string& gone : history->gone) {
      if (ran) ran = pass_on(database, gone, served, *history);
    }
    return ran;
  });
}

}  // namespace pagewarm::progress
