// Jellyfin's, audiobookshelf's and Kavita's replies were recorded from the real servers, and cut down to fewer items
// and fields. The others are model-written, and were checked against each server's OpenAPI description.
#include "tests/daemon/servers/polling.h"

namespace pagewarm::servers {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;

class Replies : public Polling {};

TEST_F(Replies, JellyfinGivesEveryonesHomeScreenAndTheFirstOfANewSeason) {
  server_.replay("jellyfin");
  start(jellyfin);
  EXPECT_THAT(titles(), ElementsAre("two: resume Harbour Lights S01E01.mkv at 150",
                                    "one: resume Blue Hour (2021).mp4 at 200", "one: next Slow River S01E02.mp4",
                                    "added Low Tide S01E01.mp4", "added The Quiet Mile (2019).mkv"));
  EXPECT_EQ(entries_[2].title.at_ms, 1'798'899'426'000) << "when the episode before it was played";
  EXPECT_THAT(server_.requests(),
              Each(AllOf(StartsWith("GET "), HasSubstr(R"(MediaBrowser Token="secret")"), Not(HasSubstr("MediaS")))));
}

TEST_F(Replies, AFinishedEpisodeOnJellyfinStopsOnTheNext) {
  server_.replay("jellyfin");
  server_.replay("jellyfin-playing-episode");
  start(jellyfin);
  EXPECT_EQ(titles()[0], "two: resume Night Ferry S01E01.mkv at 103, playing");
  server_.replay("jellyfin-finished-episode");
  run_for(5s);
  EXPECT_EQ(titles()[0], "two: next Night Ferry S01E02.mkv, just stopped");
  EXPECT_THAT(titles(), Not(Contains(HasSubstr("Night Ferry S01E01"))));
}

TEST_F(Replies, EmbyHasItsOwnRoutesAndSharesInItsPaths) {
  server_.replay("emby");
  start(emby);
  ASSERT_THAT(titles(), ElementsAre("one: next Slow River S01E02.mp4", "one: resume Blue Hour (2021).mkv at 600",
                                    "added The Quiet Mile (2019).mkv"));
  EXPECT_EQ(entries_[1].path, "/video/Films/Blue Hour (2021)/Blue Hour (2021).mkv");
  EXPECT_EQ(entries_[1].title.at_ms, 1'772'395'200'000);
  EXPECT_THAT(server_.requests(), Each(HasSubstr("X-Emby-Token: secret\r\n")));
}

TEST_F(Replies, AudiobookshelfsPositionIsFoundInItsFileAndTheNextBookByItsTags) {
  server_.replay("audiobookshelf");
  start(audiobookshelf);
  EXPECT_THAT(titles(), ElementsAre("two: next Ashes at Dawn.m4b", "one: resume 04.mp3 at 218",
                                    "one: resume The Salt Road.m4b at 1500", "added A Map of Rain.m4b"));
  const std::size_t books = server_.requests("/api/items/ff8fcf1f-ebc8-4261-ab36-0e49aa07c85d?").size();
  run_for(10min);
  EXPECT_THAT(server_.requests("/api/items/ff8fcf1f-ebc8-4261-ab36-0e49aa07c85d?"), SizeIs(books));
  EXPECT_EQ(books, 1);
  EXPECT_THAT(lists_, SizeIs(1));
}

TEST_F(Replies, AnOfflineSyncIsNoticedWithinAMinuteAmongManyUsers) {
  server_.replay("audiobookshelf");
  nlohmann::json users = recorded("audiobookshelf")["/api/users"];
  for (int n = 0; n < 47; ++n) {
    users["users"].push_back({{"id", std::to_string(n)}});
    server_.answer(fmt::format("/api/users/{}", n), {{"mediaProgress", nlohmann::json::array()}});
  }
  server_.answer("/api/users", users);
  start(audiobookshelf);
  server_.replay("audiobookshelf-offline-sync");
  run_for(1min);
  EXPECT_THAT(titles(), Contains("two: resume A Map of Rain.m4b at 900"));
}

TEST_F(Replies, AnAudiobookPlaysOnlyWhileItsSessionReportsAndStopsOnTheNextBook) {
  const auto open_session = [&](Duration silent_for) {
    nlohmann::json online = recorded("audiobookshelf-playing")["/api/users/online"];
    online["openSessions"][0]["updatedAt"] = epoch_ms_now() - silent_for / 1ms;
    server_.answer("/api/users/online", online);
  };
  server_.replay("audiobookshelf");
  open_session(1h);
  start(audiobookshelf);
  EXPECT_THAT(titles(), Not(Contains(HasSubstr("playing"))));
  open_session(0s);
  run_for(5s);
  EXPECT_THAT(titles(), Contains("one: resume Wolves at Dusk.m4b at 100, playing"));
  server_.replay("audiobookshelf-finished-book");
  run_for(5s);
  EXPECT_THAT(titles(), Contains("one: next Ashes at Dawn.m4b, just stopped"));
}

TEST_F(Replies, PlexsPagesAreFollowedAndAFilmInTwoFilesResumesInTheSecond) {
  server_.replay("plex");
  start(plex);
  EXPECT_THAT(titles(), ElementsAre("owner: resume Blue Hour (2021) cd2.mkv at 600",
                                    "owner: next Slow River S01E02.mp4", "added The Quiet Mile (2019).mkv"));
  EXPECT_THAT(server_.requests(),
              Each(AllOf(HasSubstr("X-Plex-Token: secret\r\n"), HasSubstr("Accept: application/json"))));
}

TEST_F(Replies, PlexsOwnerSeesAGuestPlayPauseAndStop) {
  server_.replay("plex");
  server_.replay("plex-guest-playing");
  server_.answer("/status/sessions guest", 403);
  start(plex, {"guest", "secret"});
  run_for(5s);
  EXPECT_THAT(titles(), Contains("key 1: resume Slow River S01E02.mp4 at 90, playing"));
  nlohmann::json paused = recorded("plex-guest-playing")["/status/sessions"];
  paused["MediaContainer"]["Metadata"][0]["Player"]["state"] = "paused";
  server_.answer("/status/sessions secret", paused);
  run_for(5s);
  EXPECT_THAT(titles(), Contains("key 1: resume Slow River S01E02.mp4 at 90"));
  server_.answer("/status/sessions secret", recorded("plex")["/status/sessions"]);
  run_for(5s);
  EXPECT_THAT(titles(), AllOf(Contains("key 1: next Slow River S01E02.mp4, just stopped"),
                              Contains("owner: next Slow River S01E02.mp4")));
  EXPECT_EQ(problem(), "");
}

TEST_F(Replies, KomgaCountsPagesFromOneAndNamesOnlyTheFileToWhoIsNoAdmin) {
  server_.replay("komga");
  server_.answer("/api/v2/users/me", 200, recorded("komga")["/api/v2/users/me"].dump(),
                 "Set-Cookie: KOMGA-SESSION=abc; Path=/\r\n");
  start(komga);
  ASSERT_THAT(titles(), ElementsAre("one@example.org: resume Red Lantern Vol. 02.cbz page 17",
                                    "one@example.org: next Iron Sparrow Vol. 02.cbz", "added Sky Harbour Vol. 9.cbz"));
  EXPECT_EQ(entries_[0].path, "Red Lantern/Red Lantern Vol. 02.cbz");
  EXPECT_THAT(server_.requests().back(), AllOf(HasSubstr("X-API-Key: secret\r\n"), HasSubstr("KOMGA-SESSION=abc")));
}

TEST_F(Replies, AnOlderKavitaExchangesTheKeyForATokenOnce) {
  server_.replay("kavita");
  server_.answer("/api/Series/on-deck? x-api-key", 401);
  start(kavita);
  EXPECT_THAT(titles(), ElementsAre(AllOf(StartsWith("one: resume "), testing::EndsWith(".jpg page 7")),
                                    "one: resume Red Lantern Vol. 02.cbz page 17", "one: next Iron Sparrow Vol. 02.cbz",
                                    "added Moon Courier Vol. 01.cbz"));
  EXPECT_EQ(entries_.at(2).title.at_ms, 0) << "its date is another series'";
  run_for(5min);
  EXPECT_THAT(server_.requests("/api/Plugin/authenticate? apiKey=secret"), SizeIs(1));
  EXPECT_THAT(server_.requests("/api/Reader/continue-point? Bearer"), SizeIs(4));
}

TEST_F(Replies, ANewerKavitaGetsTheKeyInNoAddress) {
  server_.replay("kavita");
  server_.answer("/api/Account", {{"username", "one"}});
  start(kavita);
  EXPECT_THAT(titles(), SizeIs(4));
  EXPECT_THAT(server_.requests(), Each(AllOf(HasSubstr("x-api-key: secret\r\n"), Not(HasSubstr("=secret")))));
}

TEST_F(Replies, OneRevokedKeyIsNamedAndLeavesTheOthersWorking) {
  server_.replay("komga");
  server_.answer("/api/v2/users/me revoked", 401);
  start(komga, {"secret", "revoked"});
  EXPECT_THAT(lists_, IsEmpty());
  run_for(1min);
  EXPECT_THAT(titles(), SizeIs(3));
  EXPECT_THAT(problem(), AllOf(HasSubstr("refuses key 2"), HasSubstr("KOMGA_KEY")));
}

}  // namespace
}  // namespace pagewarm::servers
