#include "daemon/warm/deck_tables.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/scratch.h"

namespace pagewarm::warm {
namespace {

namespace fs = std::filesystem;
using support::read_file;
using support::write_file;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

std::string fixture(const std::string& name) { return read_file(fs::path(FIXTURES) / name); }

auto fields_of(const StoredDeck::Row& row) {
  const engine::Place& place = row.place;
  return std::tuple(place.id, place.size, place.position, place.source, place.reason, place.user, place.viewer,
                    place.is_neighbours, place.is_outrun, place.attention, place.unchecked, place.origin, row.location,
                    row.chapter, row.at_ms, row.user_removal);
}

/// What deck-1.json holds. version-3.db is version-2.db after that was moved in.
void expect_the_fixtures_deck(const StoredDeck& deck) {
  std::vector<std::string> places;
  places.reserve(deck.places.size());
  for (const auto& [place, location, chapter, at_ms, user_removal] : deck.places) {
    places.push_back(fmt::format("{} {} {} at {}, page {} of {} ms{}", place.source, location, chapter, at_ms,
                                 place.position.page, place.position.pace / 1ms, place.is_neighbours ? "" : ", own"));
  }
  EXPECT_THAT(places, ElementsAre("read /comics/D/1.cbz D/1.cbz at 1798906463222, page 11 of 502 ms, own",
                                  "read /comics/A/1.cbz A/1.cbz at 1798906457117, page 13 of 497 ms",
                                  "added /comics/Bé 100%/1.cbz Bé 100%/1.cbz at 1798906451519, page 2 of 1000 ms"));
  EXPECT_THAT(deck.totals,
              ElementsAre(Pair("hits", 22), Pair("misses", 3), Pair("savedMs", 51), Pair("since", 1798906451476),
                          Pair("wakeUpsHidden", 0), Pair("warmedBytes", 33852554), Pair("wastedBytes", 0)));
  EXPECT_THAT(deck.wake_ms, ElementsAre(Pair("/comics", 15000)));
}

class StoredPlaces : public testing::Test {
 protected:
  /// As after a restart.
  StoredDeck load() const { return DeckTables(data.path()).load().value(); }
  std::int64_t ask(const char* sql) const { return data::Database::open(file).value().integer(sql).value(); }

  support::Scratch data;
  const fs::path file = data / "progress.db", deck_file = data / "deck.json";
  DeckTables tables{data.path()};
};

TEST_F(StoredPlaces, ComeBackAsTheyWereSaved) {
  const engine::Position position{7, 40, 3, 9s, 2s, 61.5, engine::Position::Certainty::seen};
  const StoredDeck::Row row{
      {5, {}, 1ULL << 40, position, "plex", engine::Reason::is_new, "ana", "Ben", {}, true, false, 4s, 6s, 8},
      "/nas/\xff.mkv",
      "\xff.mkv",
      1234,
      "gone"};
  ASSERT_TRUE(tables.apply({.places = {row, {{.id = 6}}}, .totals = {{"since", 10}, {"hits", 2}}}));
  ASSERT_TRUE(tables.apply({.removed = {6}, .totals = {{"since", 20}, {"hits", 3}}}));
  const StoredDeck deck = load();
  ASSERT_EQ(deck.places.size(), 1);
  EXPECT_TRUE(fields_of(deck.places[0]) == fields_of(row));
  EXPECT_THAT(deck.totals, ElementsAre(Pair("hits", 5), Pair("since", 10)));
}

TEST_F(StoredPlaces, MoveInFromDeckJsonOnceWhateverTheDatabasesVersion) {
  for (const char* version : {"none", "version-1.db", "version-2.db"}) {
    SCOPED_TRACE(version);
    const std::string before = fixture(std::string("progress/") + version);
    write_file(file, before);
    const std::int64_t saved_pages = before.empty() ? 0 : ask("SELECT count(*) FROM saved_page");
    // The second time is as after a crash that came before the file was deleted.
    for (int time = 0; time < 2; ++time) {
      write_file(deck_file, fixture("warm/deck-1.json"));
      expect_the_fixtures_deck(load());
      EXPECT_FALSE(fs::exists(deck_file));
    }
    expect_the_fixtures_deck(load());
    EXPECT_EQ(ask("PRAGMA user_version"), 3);
    EXPECT_EQ(ask("SELECT count(*) FROM saved_page"), saved_pages);
  }
}

TEST_F(StoredPlaces, KeepTheirUserOnTheWayFromDeckJson) {
  write_file(deck_file, R"({"format": 1, "places": [{"chapter": "A/1.cbz", "user": "ana", "userRemoved": "7"}]})");
  const StoredDeck::Row row = load().places.at(0);
  EXPECT_EQ(row.place.user, "ana");
  EXPECT_EQ(row.user_removal, "7");
}

TEST_F(StoredPlaces, Version3Opens) {
  write_file(file, fixture("progress/version-3.db"));
  expect_the_fixtures_deck(load());
}

TEST_F(StoredPlaces, ADamagedDatabaseIsLeftAloneAndSoIsDeckJson) {
  const std::string damaged = fixture("progress/version-2.db").substr(0, 4096) + std::string(8192, '\x55');
  write_file(file, damaged);
  write_file(deck_file, fixture("warm/deck-1.json"));
  EXPECT_THAT(tables.load().error().message, AllOf(HasSubstr(file.string()), HasSubstr("move it away")));
  EXPECT_FALSE(tables.apply({.totals = {{"hits", 1}}}));
  EXPECT_TRUE(read_file(file) == damaged);

  fs::remove(file);
  expect_the_fixtures_deck(tables.load().value());
}

TEST_F(StoredPlaces, ASaveSaysThatTheDatabaseHasBeenDeleted) {
  const StoredDeck change{.totals = {{"hits", 1}}};
  EXPECT_TRUE(tables.apply(change).value());
  EXPECT_FALSE(tables.apply(change).value());
  fs::remove(file);
  EXPECT_TRUE(tables.apply(change).value());
  EXPECT_THAT(load().totals, ElementsAre(Pair("hits", 1)));
  EXPECT_THAT(load().places, IsEmpty());
}

}  // namespace
}  // namespace pagewarm::warm
