#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/data/database.h"
#include "readahead/deck/place.h"

namespace pagewarm::warm {

/// What the database has of the deck, or a change to that.
struct StoredDeck {
  struct Row {
    engine::Place place;  ///< Without its `chapter` and `when`, which the next three give.
    std::string location, chapter;
    std::int64_t at_ms = 0;
    std::string user_removal;  ///< When an earlier user of that name last was, as the users file has it.
  };

  std::vector<Row> places;
  std::vector<engine::PlaceId> removed;
  std::map<std::string, std::int64_t> totals;  ///< In a change, what to add. "since" keeps its first value.
  std::map<std::string, std::int64_t> wake_ms;
};

/// The deck's tables in DATA's database. Every call blocks; one thread at a time. After a failure the next call opens
/// the file afresh.
class DeckTables {
 public:
  explicit DeckTables(std::string data) : data_(std::move(data)) {}

  /// First moves in what deck.json has, if that is there.
  Result<StoredDeck> load();
  /// On disk when it returns. Gives whether the tables were empty, as after the file was deleted. After a
  /// failed `load` it fails too, so that a later one gives only what earlier runs left.
  Result<bool> apply(const StoredDeck& change);

 private:
  Result<> import_deck_file();
  Result<> attempt(const std::function<Result<>(data::Database&)>& action);

  const std::string data_;
  std::optional<data::Database> database_;
  Result<> loaded_;
};

}  // namespace pagewarm::warm
