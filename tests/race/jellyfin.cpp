#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <set>
#include <stdexcept>

#include "tests/race/media.h"
#include "tests/race/media_server.h"
#include "tests/race/waiting.h"
#include "tools/client/client.h"

namespace pagewarm::race {
namespace {

class Jellyfin final : public MediaServer {
 public:
  explicit Jellyfin(servers::Server server) : server_(std::move(server)) {}
  ~Jellyfin() override {
    for (const std::string& route : added_) {
      if (!send("DELETE", route, {}, "")) fmt::print(stderr, "could not remove {} from Jellyfin\n", route);
    }
  }

  void set_up(const Catalogue& catalogue) {
    std::ignore = listed_titles("/");  // Says what is wrong with the address or the key.
    for (const std::string& user : catalogue.users) {
      const std::string password = fmt::format("{:x}{:x}", std::random_device()(), std::random_device()());
      const Json added = call("POST", "/Users/New", {{"Name", user}, {"Password", password}});
      added_.push_back("/Users/" + added["Id"].get<std::string>());
      tokens_[user] = "";
      tokens_[user] =
          call("POST", "/Users/AuthenticateByName", {{"Username", user}, {"Pw", password}}, user)["AccessToken"];
    }
    add_library("Shows", "tvshows", catalogue);
    add_library("Films", "movies", catalogue);
    add_library("Books", "books", catalogue);
    call("POST", "/Library/Refresh");
    wait_for("Jellyfin to scan the race's library, which it has to see at the same path", [&] {
      rest(2s);
      for (const Json& task : call("GET", "/ScheduledTasks")) {
        if (task["Key"] == "RefreshLibrary" && task["State"] != "Idle") return false;
      }
      const Json found = call("GET", "/Items?recursive=true&mediaTypes=Video,Audio&fields=Path&enableImages=false");
      for (const Json& item : found["Items"]) {
        if (item.contains("RunTimeTicks")) ids_[item.value("Path", "")] = item["Id"];
      }
      return std::ranges::all_of(catalogue.files, [&](const auto& file) { return ids_.contains(file); });
    });
  }

  [[nodiscard]] const servers::Server& address() const override { return server_; }

  Player player_for(const Playback& playback) override {
    return {fmt::format("{0}/{1}/{2}/{3}&MediaSourceId={2}&DeviceId={4}&PlaySessionId={4}{2}&ApiKey={5}", server_.url,
                        is_audiobook(playback.file) ? "Audio" : "Videos", ids_.at(playback.file),
                        playback.is_remux ? "main.m3u8?VideoCodec=h264&AudioCodec=aac&SegmentContainer=ts&MinSegments=1"
                                          : "stream?Static=true",
                        playback.user, tokens_.at(playback.user))};
  }

  void report(const Playback& playback, Event event, Duration position) override {
    const std::string& id = ids_.at(playback.file);
    const std::string verb = event == Event::started ? "" : event == Event::stopped ? "/Stopped" : "/Progress";
    call("POST", "/Sessions/Playing" + verb,
         {{"ItemId", id},
          {"MediaSourceId", id},
          {"PlaySessionId", playback.user + id},
          {"PositionTicks", position / 100ns}},
         playback.user);
  }

 private:
  using Json = nlohmann::json;

  /// With no fetchers, so that it asks nobody about these titles and makes no pictures of them.
  void add_library(const std::string& folder, std::string_view type, const Catalogue& catalogue) {
    std::set<std::string> paths;
    for (const std::string file : catalogue.files) {
      if (const auto at = file.rfind('/' + folder + '/'); at != std::string::npos)
        paths.insert(file.substr(0, at + 1) + folder);
    }
    Json options{{"EnableRealtimeMonitor", false}, {"MetadataSavers", Json::array()}};
    for (const std::string& path : paths) options["PathInfos"].push_back({{"Path", path}});
    for (const char* kind : {"Series", "Season", "Episode", "Movie", "AudioBook"}) {
      options["TypeOptions"].push_back(
          {{"Type", kind}, {"MetadataFetchers", Json::array()}, {"ImageFetchers", Json::array()}});
    }
    if (paths.empty()) return;
    const std::string route = fmt::format("/Library/VirtualFolders?name=race-{}-{:x}", folder, std::random_device()());
    call("POST", fmt::format("{}&collectionType={}", route, type), {{"LibraryOptions", options}});
    added_.push_back(route);
  }

  /// As `user`, or with the key.
  Result<std::string> send(const char* method, const std::string& route, const Json& body, const std::string& user) {
    Result<client::Client> client = client::Client::open({.url = server_.url});
    if (!client) return fail(client.error());
    const std::string header = fmt::format(
        R"(Authorization: MediaBrowser Client="race", Version="1", Device="race", DeviceId="{}", Token="{}")",
        user.empty() ? "race" : user, user.empty() ? server_.keys.front() : tokens_.at(user));
    return client->call({.method = method, .route = route, .json = body.dump(), .headers = {header}, .timeout = 2min});
  }

  Json call(const char* method, const std::string& route, const Json& body = {}, const std::string& user = "") {
    const Result<std::string> reply = send(method, route, body, user);
    if (!reply) throw std::runtime_error(fmt::format("Jellyfin failed {} {}: its log says why", method, route));
    return reply->empty() ? Json() : Json::parse(*reply);
  }

  const servers::Server server_;
  std::vector<std::string> added_;  ///< The routes that delete them.
  std::map<std::string, std::string> tokens_, ids_;
};

}  // namespace

std::unique_ptr<MediaServer> set_up_jellyfin(const servers::Server& server, const Catalogue& catalogue) {
  auto jellyfin = std::make_unique<Jellyfin>(server);
  jellyfin->set_up(catalogue);
  return jellyfin;
}

}  // namespace pagewarm::race
