#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/result.h"
#include "daemon/progress/database.h"
#include "readahead/storage/path.h"

namespace pagewarm::progress {

/// Where a user stopped in a chapter. Paths and names are the library's own bytes.
struct Saved {
  std::string chapter, series, page;
  std::int64_t number = 0, pages = 0;
  std::int64_t saved_at = 0;  ///< Milliseconds since the epoch.

  bool operator==(const Saved&) const = default;
};

/// Saved pages, in one SQLite file. Every call blocks; one thread at a time.
///
/// After a failure the next call opens the file afresh, so mending it or moving it away needs no restart. Each problem
/// is logged once.
class Store {
 public:
  static constexpr std::int64_t max_recent = 12, max_in_folder = 20'000;

  explicit Store(std::string file) : file_(std::move(file)) {}

  Result<> check();

  /// On disk when it returns. It takes the place of the user's earlier page in that chapter, and becomes
  /// their newest even if the clock has stepped back.
  Result<> save(const std::string& user, const Saved& saved);

  Result<std::optional<Saved>> find(const std::string& user, const storage::Path& chapter);
  /// The latest page of each series that is at or below `folder`, newest first.
  Result<std::vector<Saved>> recent(const std::string& user, const storage::Path& folder);
  /// The chapters directly in `folder`, newest first.
  Result<std::vector<Saved>> in_folder(const std::string& user, const storage::Path& folder);

 private:
  using Action = std::function<Result<>(Database&)>;

  Result<std::vector<Saved>> select(std::string_view sql, std::initializer_list<Database::Value> values);
  Result<> attempt(const Action& action);
  Result<> attempt_once(const Action& action);

  std::string file_;
  std::optional<Database> database_;
  std::string logged_problem_;
};

}  // namespace pagewarm::progress
