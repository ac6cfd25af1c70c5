#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "daemon/api/status.h"
#include "daemon/api/users.h"
#include "daemon/data/folder.h"
#include "daemon/warm/deck_tables.h"
#include "readahead/engine/engine.h"
#include "readahead/storage/system_storage.h"

namespace pagewarm::warm {

/// Keeps the database in step with the engine's places, totals and times to wake. Loop thread only.
class DeckStore {
 public:
  DeckStore(loop::Loop& loop, data::Folder& data, const storage::SystemStorage& storage, engine::Engine& engine);

  /// With the deck off, its places stay in the database until it is on again.
  void load(bool has_deck);
  /// Names a kind of server that is still asked, before the loop runs. The stored places of any other are dropped.
  void keep_places_of(const std::string& server) { servers_.insert(server); }

  void place_changed(engine::PlaceId id);
  void save_soon();
  /// Calls one or the other, or both if the disk is slow.
  void save_now(const std::function<void()>& saved, const std::function<void(const Error&)>& failed);
  /// Blocks until the last changes are saved, or until `deadline`.
  void flush(TimePoint deadline);

  /// Forgets where removed users were, so that a later user of the same name is not shown it.
  void set_users(const api::Users& users);

  /// With those of earlier runs.
  [[nodiscard]] api::Totals totals() const;
  [[nodiscard]] const std::optional<std::string>& problem() const { return problem_; }

 private:
  using Counts = std::map<std::string, std::int64_t>;

  void read_tables();
  void restore(StoredDeck deck);
  [[nodiscard]] Counts counts() const;
  [[nodiscard]] StoredDeck take_change();
  void note_outcome(const StoredDeck& change, const Result<bool>& outcome);

  data::Folder& data_;
  const storage::SystemStorage& storage_;
  engine::Engine& engine_;
  const std::shared_ptr<DeckTables> tables_;  ///< Used on DATA's worker.
  loop::Timer timer_;
  api::Users users_;
  bool knows_users_ = false, has_deck_ = false;
  bool is_unread_ = false;  ///< Reading the tables has failed, and is tried again before each save.
  std::set<std::string> servers_;
  Counts loaded_, written_;  ///< The totals of earlier runs, and all that the database has or is about to.
  std::set<engine::PlaceId> unsaved_;
  std::optional<TimePoint> unsaved_since_;
  std::size_t saves_under_way_ = 0;
  std::optional<std::string> problem_;
};

}  // namespace pagewarm::warm
