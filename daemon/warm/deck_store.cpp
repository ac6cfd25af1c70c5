#include "daemon/warm/deck_store.h"

#include <spdlog/spdlog.h>

#include <ranges>

#include "base/escape.h"

namespace pagewarm::warm {

DeckStore::DeckStore(loop::Loop& loop, data::Folder& data, const storage::SystemStorage& storage,
                     engine::Engine& engine)
    : data_(data),
      storage_(storage),
      engine_(engine),
      tables_(std::make_shared<DeckTables>(data.path)),
      timer_(loop, [this] { saves_under_way_ > 0 ? timer_.after(1s) : save_now([] {}, [](const Error&) {}); }) {}

void DeckStore::load(bool has_deck) {
  has_deck_ = has_deck;
  // Above every id in the database, however long that takes to read.
  engine_.deck.places.last_id = static_cast<engine::PlaceId>(epoch_ms_now());
  loaded_["since"] = epoch_ms_now();
  read_tables();
}

void DeckStore::read_tables() {
  const auto done = [this](Result<StoredDeck> stored) {
    is_unread_ = !stored;
    stored ? restore(std::move(*stored)) : note_outcome({}, fail(stored.error()));
  };
  is_unread_ = !data_.worker.run([tables = tables_] { return tables->load(); }, done);
}

void DeckStore::restore(StoredDeck deck) {
  for (const auto& [name, value] : deck.totals) written_[name] += loaded_[name] = value;
  for (const auto& [point, ms] : deck.wake_ms) {
    engine_.chapters.disks.set_wake_time(point, 1ms * std::clamp<std::int64_t>(ms, 1000, 120'000));
  }

  api::Users stored_users = users_;
  for (auto& [place, location, chapter, at_ms, user_removal] : deck.places) {
    std::optional<storage::Path> path = storage_.path_given_as(location);
    if (const Result<storage::Path> parsed = storage::Path::parse(chapter); parsed && !path) path = *parsed;
    if (!has_deck_ || !path || path->is_top()) continue;
    if (place.is_a_servers() && !servers_.contains(place.source)) {
      place_changed(place.id);
      continue;
    }
    // A clock that is wrong at the start must not make every place too old.
    const std::int64_t oldest_ms = place.is_inferred() ? (engine::Policy{}.forget_after - 1h) / 1ms : 3650 * 24h / 1ms;
    place.when =
        Clock::now() - 1ms * std::clamp<std::int64_t>(epoch_ms_now() - std::max<std::int64_t>(at_ms, 0), 0, oldest_ms);
    place.chapter = *path;
    stored_users.removals[place.user] = user_removal;
    engine_.deck.places.restore(std::move(place));
  }
  const api::Users users = std::exchange(users_, stored_users);
  if (knows_users_) set_users(users);
  engine_.deck.tick();  // Or the status would show an empty deck for another second.
}

void DeckStore::set_users(const api::Users& users) {
  const auto is_gone = [&](const std::string& user) { return !user.empty() && users.has_lost(user, users_); };
  engine_.streams.forget([&](const engine::Stream& stream) { return is_gone(stream.client.user); });
  engine_.deck.places.remove([&](const engine::Entry& entry) { return is_gone(entry.place.user); });
  users_ = users;
  knows_users_ = true;
}

DeckStore::Counts DeckStore::counts() const {
  const engine::Totals& now = engine_.account.totals;
  Counts all = loaded_;
  for (const auto& [name, value] : {std::pair("hits", now.hits),
                                    {"misses", now.misses},
                                    {"warmedBytes", now.warmed_bytes},
                                    {"wastedBytes", now.wasted_bytes},
                                    {"savedMs", now.saved / 1ms},
                                    {"wakeUpsHidden", now.wake_ups_hidden},
                                    {"wakeUpsCaused", now.wake_ups_caused},
                                    {"starts", now.starts},
                                    {"startsWaited", now.starts_waited}}) {
    all[name] = static_cast<std::int64_t>(static_cast<std::uint64_t>(all[name]) + value);
  }
  return all;
}

api::Totals DeckStore::totals() const {
  Counts all = counts();
  const auto count = [&](const char* name) { return static_cast<std::uint64_t>(all[name]); };
  return {all["since"],           count("hits"),          count("misses"),
          count("warmedBytes"),   count("wastedBytes"),   static_cast<double>(all["savedMs"]),
          count("wakeUpsHidden"), count("wakeUpsCaused"), count("starts"),
          count("startsWaited")};
}

void DeckStore::place_changed(engine::PlaceId id) {
  unsaved_.insert(id);
  save_soon();
}

// Once a reader has paused, and now and then for one who never does.
void DeckStore::save_soon() {
  const TimePoint now = Clock::now();
  if (!unsaved_since_) unsaved_since_ = now;
  if (!problem_ || !timer_.is_set()) timer_.after(std::min<Duration>(1500ms, *unsaved_since_ + 8s - now));
}

StoredDeck DeckStore::take_change() {
  StoredDeck change;
  for (const engine::PlaceId id : std::exchange(unsaved_, {})) {
    const auto found = engine_.deck.places.all().find(id);
    if (found == engine_.deck.places.all().end()) {
      change.removed.push_back(id);
      continue;
    }
    const engine::Place& place = found->second->place;
    change.places.push_back({place, storage_.given_location_of(place.chapter).value_or(""), place.chapter.text(),
                             epoch_ms_now() - (Clock::now() - place.when) / 1ms, users_.removal_of(place.user)});
  }
  for (const auto& [name, value] : counts()) {
    change.totals[name] = name == "since" ? value : value - std::exchange(written_[name], value);
  }
  for (const auto& [point, disk] : engine_.chapters.disks.all()) change.wake_ms[point] = disk->wake_time / 1ms;
  unsaved_since_.reset();
  return change;
}

void DeckStore::save_now(const std::function<void()>& saved, const std::function<void(const Error&)>& failed) {
  if (is_unread_) read_tables();
  const auto change = std::make_shared<const StoredDeck>(take_change());
  const auto done = [=, this](const Result<bool>& outcome) {
    --saves_under_way_;
    note_outcome(*change, outcome);
    outcome ? saved() : failed(outcome.error());
  };
  const auto missed = [=](const Error& error) { error.fault == Fault::overloaded ? done(fail(error)) : failed(error); };
  ++saves_under_way_;
  timer_.cancel();
  data_.worker.run([tables = tables_, change] { return tables->apply(*change); }, done, {5s, missed});
}

void DeckStore::note_outcome(const StoredDeck& change, const Result<bool>& outcome) {
  if (outcome) {
    if (std::exchange(problem_, std::nullopt)) spdlog::info("the deck is being saved again");
    if (!*outcome) return;
    // The database is a new one, and has only this change.
    written_ = change.totals;
    for (const engine::PlaceId id : engine_.deck.places.all() | std::views::keys) unsaved_.insert(id);
    return save_soon();
  }
  const std::string problem = outcome.error().message + ". Until that is mended, a restart undoes changes to the deck";
  if (!std::exchange(problem_, problem)) spdlog::warn("{}", printable(problem));
  for (const StoredDeck::Row& row : change.places) unsaved_.insert(row.place.id);
  unsaved_.insert(change.removed.begin(), change.removed.end());
  for (const auto& [name, value] : change.totals) written_[name] -= value;
  unsaved_since_ = Clock::now();
  timer_.after(5s);
}

void DeckStore::flush(TimePoint deadline) {
  std::promise<void> written;
  const std::future<void> writing = written.get_future();
  const std::optional<StoredDeck> change = unsaved_since_ ? std::optional(take_change()) : std::nullopt;
  auto write = [tables = tables_, change, written = std::move(written)] {
    if (change) std::ignore = tables->apply(*change);
  };
  if (data_.worker.run(std::move(write), [] {})) writing.wait_until(deadline);
}

}  // namespace pagewarm::warm
