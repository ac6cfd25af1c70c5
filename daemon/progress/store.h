#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/result.h"
#include "daemon/api/users.h"
#include "daemon/data/database.h"
#include "daemon/progress/roots.h"
#include "readahead/storage/path.h"

namespace pagewarm::progress {

/// Where a user stopped in a chapter.
struct Saved {
  storage::Path chapter;
  std::string page;  ///< The library's own bytes.
  std::int64_t number = 0, pages = 0;
  std::int64_t saved_at = 0;       ///< When it was read, in milliseconds since the epoch.
  std::optional<double> offset;    ///< The share of the page that had been scrolled past, unless all of it was seen.
  std::vector<std::int64_t> wide;  ///< The numbers of the pages that were found to be spreads.
  /// From this page up to the saved one, `wide` leaves out none.
  std::optional<std::int64_t> measured_from;

  bool operator==(const Saved&) const = default;
};

/// Saved pages, in one SQLite file. Every call blocks; one thread at a time.
///
/// After a failure the next call opens the file afresh, so mending it or moving it away needs no restart. Each problem
/// is logged once.
class Store {
 public:
  static constexpr std::int64_t max_in_folder = 20'000;

  Store(std::string file, std::vector<Root> roots) : file_(std::move(file)), roots_(std::move(roots)) {}

  /// Holds from the next call on, and does not block. Null where nobody signs in.
  void set_users(std::shared_ptr<const api::Users> users) { users_ = std::move(users); }

  Result<> check();

  /// On disk when it returns. It takes the place of the user's page in that chapter, unless that was read later.
  Result<> save(const std::string& user, const Saved& saved, const storage::Path& series);

  Result<std::optional<Saved>> find(const std::string& user, const storage::Path& chapter);
  /// The latest page of each series that is at or below `folder`, newest first.
  Result<std::vector<Saved>> recent(const std::string& user, const storage::Path& folder, std::size_t max_series);
  /// The chapters directly in `folder`, newest first.
  Result<std::vector<Saved>> in_folder(const std::string& user, const storage::Path& folder);

 private:
  using Action = std::function<Result<>(data::Database&)>;

  /// Empty for a path in no root, such as the top of several.
  [[nodiscard]] std::string location_of(const storage::Path& path) const;
  /// Roots may be nested, so a location can have several paths. This is one that is `within`.
  [[nodiscard]] std::optional<storage::Path> path_at(std::string_view location, const storage::Path& within) const;

  /// The rows that `clauses` choose, but for those of chapters that are not `within`.
  Result<std::vector<Saved>> select(const storage::Path& within, std::string_view clauses,
                                    std::initializer_list<data::Database::Value> values);
  Result<> attempt(const Action& action);
  Result<> attempt_once(const Action& action);
  Result<> prepare();

  const std::string file_;
  const std::vector<Root> roots_;
  std::shared_ptr<const api::Users> users_, adopted_users_;
  std::optional<data::Database> database_;
  std::string logged_problem_;
};

}  // namespace pagewarm::progress
