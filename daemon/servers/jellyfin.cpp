// Jellyfin, and Emby, from which it was forked. Never ask either for MediaSources, MediaStreams or /Items/ID: for
// those they look at the file.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/escape.h"
#include "daemon/servers/memo.h"
#include "daemon/servers/source.h"

namespace pagewarm::servers {
namespace {

class Jellyfin : public Source {
 public:
  using Source::Source;

  std::vector<User> users() override {
    std::vector<User> users;
    for (const Json& user : client_.list(ask_users())) {
      if (user["Policy"]["IsDisabled"].is_true()) continue;
      users.push_back({user["Id"].text(), user["Name"].text(), user["LastActivityDate"].text()});
    }
    return users;
  }

  std::optional<std::vector<Session>> sessions() override {
    std::vector<Session> sessions;
    for (const Json& reply : client_.list(client_.get("/Sessions?activeWithinSeconds=600"))) {
      Session& session = sessions.emplace_back(Session{.user_id = reply["UserId"].text(),
                                                       .app = reply["Client"].text() + reply["DeviceName"].text(),
                                                       .activity = reply["LastActivityDate"].text()});
      const Json item = reply["NowPlayingItem"];
      if (!item) continue;
      const bool is_music = item["Type"].text() == "Audio";
      session.playing = is_music ? Entry() : entry_of(item, reply["PlayState"]["PositionTicks"]);
      session.is_paused = reply["PlayState"]["IsPaused"].is_true();
    }
    return sessions;
  }

  std::vector<Entry> lists_of(const User& user) override {
    const std::string id = url_encoded(user.id);
    std::vector<Entry> entries;
    for (const Json& item : paged([&](const std::string& query) { return ask_resume(id, query); })) {
      entries.push_back(entry_of(item, item["UserData"]["PlaybackPositionTicks"]));
    }
    const std::vector<Json> next_up = paged([&](const std::string& query) { return ask_next_up(id, query); });
    const Dates played = series_played(id, next_up);
    for (const Json& item : next_up) {
      Entry& entry = entries.emplace_back(entry_of(item, item["UserData"]["PlaybackPositionTicks"]));
      if (const auto date = played.find(entry.series); date != played.end()) {
        entry.title.at_ms = std::max({entry.title.at_ms, date->second, item["DateCreated"].epoch_ms()});
      }
    }
    return entries;
  }

  std::vector<Entry> added() override {
    const Json reply = client_.get(
        fmt::format("/Items?recursive=true&sortBy=DateCreated&sortOrder=Descending&includeItemTypes={}&isMissing=false&"
                    "enableTotalRecordCount=false&{}&limit={}",
                    added_types(), fields(), Client::max_items));
    std::vector<Entry> entries;
    for (const Json& item : client_.list(reply["Items"])) {
      entries.emplace_back(entry_of(item, {})).title.at_ms = item["DateCreated"].epoch_ms();
    }
    return entries;
  }

 protected:
  [[nodiscard]] virtual std::string_view fields() const { return "fields=Path,DateCreated&enableImages=false"; }
  [[nodiscard]] virtual std::string_view added_types() const { return "Movie,Episode,AudioBook"; }
  virtual Json ask_users() { return client_.get("/Users"); }

  virtual Json ask_resume(const std::string& user, const std::string& query) {
    Json reply = client_.get(fmt::format("/UserItems/Resume?userId={}&mediaTypes=Video,Audio&{}", user, query), {404});
    if (reply) return reply;
    return client_.get(fmt::format("/Users/{}/Items/Resume?mediaTypes=Video,Audio&{}", user, query));  // Before 10.9.
  }

  virtual Json ask_next_up(const std::string& user, const std::string& query) {
    return client_.get(fmt::format("/Shows/NextUp?userId={}&enableResumable=false&{}", user, query));
  }

 private:
  using Dates = std::map<std::string, std::int64_t>;

  static Entry entry_of(const Json& item, const Json& ticks) {
    constexpr double ticks_per_second = 1e7;
    return {item["Id"].text(), item["SeriesId"].text(), item["Path"].text(),
            left_at(ticks.number() / ticks_per_second, item["UserData"]["LastPlayedDate"].epoch_ms())};
  }

  std::vector<Json> paged(const std::function<Json(const std::string& query)>& ask) {
    return client_.follow([&](std::size_t start, std::size_t /*pages*/) {
      const Json reply = ask(fmt::format("{}&startIndex={}&limit={}", fields(), start, Client::max_items - start));
      return Client::Page{client_.list(reply["Items"]), reply["TotalRecordCount"].number()};
    });
  }

  /// Next up does not say when each series was last played. Watching an episode changes the list, so the history is
  /// read only then.
  Dates series_played(const std::string& user, const std::vector<Json>& next_up) {
    if (next_up.empty()) return {};
    std::string episodes;
    for (const Json& item : next_up) episodes += item["Id"].text();
    return played_.get(fmt::format("{} {}", user, std::hash<std::string>{}(episodes)), [&]() -> std::optional<Dates> {
      const Json reply = client_.get(
          fmt::format("/Items?userId={}&recursive=true&sortBy=DatePlayed&sortOrder=Descending&includeItemTypes=Episode&"
                      "isPlayed=true&enableTotalRecordCount=false&{}&limit=200",
                      user, fields()),
          {400, 404});
      if (client_.has_failed()) return std::nullopt;
      Dates dates;
      for (const Json& item : reply["Items"].items()) {
        const std::int64_t date = item["UserData"]["LastPlayedDate"].epoch_ms();
        if (date > 0) dates.try_emplace(item["SeriesId"].text(), date);
      }
      return dates;
    });
  }

  Memo<Dates> played_;
};

class Emby final : public Jellyfin {
 public:
  using Jellyfin::Jellyfin;

 private:
  [[nodiscard]] std::string_view fields() const override {
    return "fields=Path,DateCreated,UserDataLastPlayedDate&enableImages=false";
  }
  [[nodiscard]] std::string_view added_types() const override { return "Movie,Episode"; }

  Json ask_users() override {
    const Json reply = client_.get("/Users/Query", {404});
    return reply ? reply["Items"] : Jellyfin::ask_users();
  }

  Json ask_resume(const std::string& user, const std::string& query) override {
    return client_.get(fmt::format("/Users/{}/Items/Resume?Recursive=true&MediaTypes=Video&{}", user, query));
  }

  Json ask_next_up(const std::string& user, const std::string& query) override {
    return client_.get(fmt::format("/Shows/NextUp?UserId={}&LegacyNextUp=true&{}", user, query));
  }
};

}  // namespace

const Kind jellyfin{.name = "jellyfin",
                    .product = "Jellyfin",
                    .usual_port = 8096,
                    .key_header = R"(Authorization: MediaBrowser Token="{}")",
                    .right_key = "a key from Dashboard > API Keys",
                    .open = make_source<Jellyfin>};

const Kind emby{.name = "emby",
                .product = "Emby",
                .usual_port = 8096,
                .key_header = "X-Emby-Token: {}",
                .right_key = "a key from Settings > API Keys",
                .open = make_source<Emby>};

}  // namespace pagewarm::servers
