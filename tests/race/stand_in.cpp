#include <fmt/chrono.h>

#include <map>
#include <mutex>

#include "tests/daemon/servers/fake/fake_server.h"
#include "tests/race/media.h"
#include "tests/race/media_server.h"

namespace pagewarm::race {
namespace {

class StandIn final : public MediaServer {
 public:
  explicit StandIn(const Catalogue& catalogue) : files_(catalogue.files) {
    std::ranges::sort(files_);
    std::multimap<std::string, Json, std::greater<>> by_date;
    for (const std::filesystem::path& file : files_) by_date.emplace(item_of(file)["DateCreated"], item_of(file));
    Json newest = Json::array();
    for (const auto& [date, item] : by_date) {
      if (newest.size() < servers::Client::max_items) newest.push_back(item);
    }
    server_.answer("/Items? sortBy=DateCreated", {{"Items", newest}});
    for (const std::string& user : catalogue.users) viewers_[user];
    for (const std::string& user : catalogue.users) publish(user);
  }

  [[nodiscard]] const servers::Server& address() const override { return address_; }
  Player player_for(const Playback& playback) override {
    return {.input = playback.file, .remuxes = playback.is_remux};
  }

  void report(const Playback& playback, Event event, Duration position) override {
    const std::lock_guard lock(mutex_);
    const std::filesystem::path& file = playback.file;
    Viewer& viewer = viewers_.at(playback.user);
    Json item = item_of(file);
    viewer.activity = date_text(std::chrono::system_clock::now());
    item["UserData"] = {{"PlaybackPositionTicks", position / 100ns}, {"LastPlayedDate", viewer.activity}};
    viewer.playing = event == Event::stopped ? Json() : item;
    const auto drop = [&](Json& list) {
      std::erase_if(list.get_ref<Json::array_t&>(), [&](const Json& each) { return each["Id"] == item["Id"]; });
    };
    drop(viewer.resume);
    drop(viewer.next_up);
    if (position > length_of(file) * 9 / 10) {
      viewer.played.insert(viewer.played.begin(), item);
      const auto next = std::ranges::upper_bound(files_, file);
      if (next != files_.end() && next->parent_path() == file.parent_path()) viewer.next_up.push_back(item_of(*next));
    } else if (position >= length_of(file) / 20) {
      viewer.resume.insert(viewer.resume.begin(), item);
    }
    publish(playback.user);
  }

 private:
  using Json = nlohmann::json;

  struct Viewer {
    Json resume = Json::array(), next_up = Json::array(), played = Json::array();
    Json playing;
    std::string activity;
  };

  static std::string date_text(std::chrono::system_clock::time_point time) {
    return fmt::format("{:%FT%T}.0000000Z", fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
  }

  /// The file is looked at only once, since a server answers from its database.
  const Json& item_of(const std::filesystem::path& file) {
    Json& item = items_[file];
    if (!item.is_null()) return item;
    const bool is_episode = file.parent_path().filename().string().starts_with("Season");
    item = {{"Id", std::to_string(items_.size())},
            {"Path", file},
            {"Type", is_episode           ? "Episode"
                     : is_audiobook(file) ? "AudioBook"
                                          : "Movie"},
            {"DateCreated", date_text(std::chrono::file_clock::to_sys(last_write_time(file)))}};
    if (is_episode) item["SeriesId"] = file.parent_path();
    return item;
  }

  void publish(const std::string& user) {
    const auto answer_list = [&](std::string_view route, const Json& items) {
      server_.answer(fmt::format("{} userId={}&", route, user), {{"Items", items}, {"TotalRecordCount", items.size()}});
    };
    answer_list("/UserItems/Resume?", viewers_[user].resume);
    answer_list("/Shows/NextUp?", viewers_[user].next_up);
    answer_list("/Items? sortBy=DatePlayed", viewers_[user].played);
    Json users, sessions = Json::array();
    for (const auto& [name, viewer] : viewers_) {
      users.push_back({{"Id", name}, {"Name", name}, {"LastActivityDate", viewer.activity}});
      if (viewer.activity.empty()) continue;
      Json& session = sessions.emplace_back(Json{{"UserId", name}, {"LastActivityDate", viewer.activity}});
      if (viewer.playing.is_null()) continue;
      session["NowPlayingItem"] = viewer.playing;
      session["PlayState"]["PositionTicks"] = viewer.playing["UserData"]["PlaybackPositionTicks"];
    }
    server_.answer("/Users", users);
    server_.answer("/Sessions?", sessions);
  }

  servers::FakeServer server_;
  const servers::Server address_{&servers::jellyfin, server_.url(), {"stand-in"}};
  std::vector<std::filesystem::path> files_;
  std::mutex mutex_;
  std::map<std::filesystem::path, Json> items_;
  std::map<std::string, Viewer> viewers_;
};

}  // namespace

std::unique_ptr<MediaServer> start_stand_in(const Catalogue& catalogue) { return std::make_unique<StandIn>(catalogue); }

}  // namespace pagewarm::race
