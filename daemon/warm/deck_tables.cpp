#include "daemon/warm/deck_tables.h"

#include <spdlog/spdlog.h>

#include <cerrno>
#include <cstdio>

#include "base/escape.h"
#include "base/small_file.h"
#include "daemon/api/deck_file.h"
#include "daemon/data/schema.h"

namespace pagewarm::warm {
namespace {

using Certainty = engine::Position::Certainty;
using data::Database;

constexpr std::int64_t longest_ms = std::int64_t{1} << 40;

std::int64_t number(auto value) { return static_cast<std::int64_t>(value); }

Result<> write_row(Database& database, const StoredDeck::Row& row) {
  const engine::Place& place = row.place;
  const engine::Position& at = place.position;
  return database.run(
      "INSERT OR REPLACE INTO place VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {number(place.id),
       row.location,
       row.chapter,
       number(place.size),
       number(at.page),
       number(at.pages),
       number(at.began),
       at.took / 1ms,
       at.pace / 1ms,
       at.seconds,
       number(at.certainty),
       place.source,
       number(place.reason),
       place.user,
       row.user_removal,
       place.viewer,
       row.at_ms,
       number(place.is_neighbours),
       number(place.is_outrun),
       place.attention / 1ms,
       place.unchecked / 1ms,
       number(place.origin)});
}

/// Anyone may have edited the file, so each number is brought within its bounds.
StoredDeck::Row read_row(const Database::Row& row) {
  const auto count = [&](int column, std::int64_t most = INT32_MAX) {
    return static_cast<std::size_t>(std::clamp<std::int64_t>(row.integer(column), 0, most));
  };
  const auto time = [&](int column) {
    return Duration(1ms * std::clamp<std::int64_t>(row.integer(column), 0, longest_ms));
  };
  std::optional<double> seconds = row.real(9);
  if (seconds) seconds = std::clamp(*seconds, 0.0, 1e9);
  const engine::Position position{count(4), count(5), std::min(count(6), count(4)),        time(7),
                                  time(8),  seconds,  static_cast<Certainty>(count(10, 2))};
  return {{.id = static_cast<engine::PlaceId>(row.integer(0)),
           .size = static_cast<std::uint64_t>(row.integer(3)),
           .position = position,
           .source = row.bytes(11),
           .reason = static_cast<engine::Reason>(count(12, 2)),
           .user = row.bytes(13),
           .viewer = row.bytes(15),
           .is_neighbours = row.integer(17) != 0,
           .is_outrun = row.integer(18) != 0,
           .attention = time(19),
           .unchecked = time(20),
           .origin = static_cast<engine::PlaceId>(row.integer(21))},
          row.bytes(1),
          row.bytes(2),
          row.integer(16),
          row.bytes(14)};
}

Result<> write_change(Database& database, const StoredDeck& change) {
  Result<> ran;
  const auto run = [&](std::string_view sql, std::initializer_list<Database::Value> values) {
    if (ran) ran = database.run(sql, values);
  };
  for (const StoredDeck::Row& row : change.places) ran = ran ? write_row(database, row) : ran;
  for (const engine::PlaceId id : change.removed) run("DELETE FROM place WHERE id = ?", {number(id)});
  for (const auto& [name, value] : change.totals) {
    run(name == "since" ? "INSERT INTO total VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = min(value, ?2)"
                        : "INSERT INTO total VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = value + ?2",
        {name, value});
  }
  for (const auto& [mount, ms] : change.wake_ms) run("INSERT OR REPLACE INTO wake_time VALUES (?, ?)", {mount, ms});
  return ran;
}

/// Its places get the lowest ids, which no later one has, so moving them in twice changes nothing.
StoredDeck converted(const api::DeckFile& file) {
  const api::DeckFile::Totals& totals = file.totals;
  const auto ms = [](double value) { return std::llround(std::clamp(value, 0.0, static_cast<double>(longest_ms))); };
  StoredDeck deck{.totals = {{"since", totals.since},
                             {"hits", totals.hits},
                             {"misses", totals.misses},
                             {"warmedBytes", totals.warmed_bytes},
                             {"wastedBytes", totals.wasted_bytes},
                             {"savedMs", ms(totals.saved_ms)},
                             {"wakeUpsHidden", totals.wake_ups_hidden}}};
  for (const auto& [point, wake_ms] : file.mounts) deck.wake_ms[point] = ms(wake_ms);
  for (const api::DeckFile::Place& old : file.places) {
    const auto page = static_cast<std::size_t>(std::min<std::uint64_t>(old.page, INT32_MAX));
    // Only a place that someone had read for a while was kept there.
    const engine::Place place{.id = deck.places.size() + 1,
                              .position = {.page = old.swallows_ahead ? INT32_MAX : page,
                                           .began = old.swallows_ahead ? 0 : page,
                                           .pace = 1ms * ms(old.pace_ms),
                                           .certainty = old.added ? Certainty::told : Certainty::seen},
                              .source = std::string(old.added ? engine::source_added : engine::source_read),
                              .reason = old.added && page == 0 ? engine::Reason::next : engine::Reason::resume,
                              .user = old.user,
                              .is_neighbours = old.added || old.client.empty(),
                              .is_outrun = old.swallows_ahead.has_value(),
                              .attention = 5min};
    deck.places.push_back({place, url_decoded(old.location).value_or(""), url_decoded(old.chapter).value_or("/.."),
                           old.read_at, old.user_removed});
  }
  return deck;
}

}  // namespace

Result<> DeckTables::attempt(const std::function<Result<>(Database&)>& action) {
  const std::string file = data_ + "/progress.db";
  Result<> done;
  if (!database_) {
    Result<Database> opened = data::open_checked(file);
    opened ? void(database_ = std::move(*opened)) : void(done = fail(opened.error()));
  }
  if (done) done = action(*database_);
  if (done) return done;
  database_.reset();
  const char* way_out = done.error().fault == Fault::broken ? "; restore it from a backup, or move it away" : "";
  return fail(Fault::system, fmt::format("cannot keep the deck in {}: {}{}", file, done.error().message, way_out));
}

Result<> DeckTables::import_deck_file() {
  const std::string file = data_ + "/deck.json", aside = file + ".unreadable";
  const Result<std::string> text = read_small_file(file);
  if (!text && text.error().code == ENOENT) return {};
  const Result<api::DeckFile> parsed = text ? api::parse_deck_file(*text) : fail(text.error());
  if (!parsed) {
    const bool is_aside = std::rename(file.c_str(), aside.c_str()) == 0;
    spdlog::warn("cannot use {}: {}{}", printable(file), printable(parsed.error().message),
                 is_aside ? ". It is kept as " + printable(aside) : "");
    return {};
  }
  Result<> moved = attempt([&](Database& database) {
    return database.transaction([&] {
      // A crash may have come between moving it in and deleting it.
      const Result<> cleared = database.run("DELETE FROM total");
      return cleared ? write_change(database, converted(*parsed)) : cleared;
    });
  });
  if (moved) std::remove(file.c_str());
  return moved;
}

Result<StoredDeck> DeckTables::load() {
  if (loaded_ = import_deck_file(); !loaded_) return fail(loaded_.error());
  StoredDeck deck;
  loaded_ = attempt([&](Database& database) {
    const auto into = [](auto& map) {
      return [&map](const Database::Row& row) { map[row.bytes(0)] = row.integer(1); };
    };
    Result<> ran = database.run("SELECT * FROM place WHERE id BETWEEN 1 AND 1 << 62", {},
                                [&](const auto& row) { deck.places.push_back(read_row(row)); });
    if (ran) ran = database.run("SELECT * FROM total", {}, into(deck.totals));
    return ran ? database.run("SELECT * FROM wake_time", {}, into(deck.wake_ms)) : ran;
  });
  return loaded_ ? Result<StoredDeck>(std::move(deck)) : fail(loaded_.error());
}

Result<bool> DeckTables::apply(const StoredDeck& change) {
  if (!loaded_) return fail(loaded_.error());
  if (database_ && database_->has_moved()) database_.reset();
  bool is_new = false;
  const Result<> written = attempt([&](Database& database) {
    return database.transaction([&] {
      is_new = database.integer("SELECT count(*) FROM total").value_or(0) == 0;
      return write_change(database, change);
    });
  });
  return written ? Result<bool>(is_new) : fail(written.error());
}

}  // namespace pagewarm::warm
