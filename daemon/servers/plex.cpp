// A Plex token shows one person's lists, and only the owner's shows who is playing. Never pass checkFiles: that makes
// the server look at the files.
#include <fmt/core.h>

#include "base/escape.h"
#include "daemon/servers/memo.h"
#include "daemon/servers/source.h"

namespace pagewarm::servers {
namespace {

class Plex final : public Source {
 public:
  using Source::Source;

  // Only plex.tv knows a token's user by name, and a token goes to its own server alone. That one calls its owner
  // account 1, and shows anyone else only their own history, which has their account's number.
  std::vector<User> users() override {
    return {user_.get("", [&]() -> std::optional<User> {
      is_owner_ = static_cast<bool>(client_.get("/status/sessions", {401, 403}));
      if (is_owner_) return User{"1", "owner"};
      const Json history = client_.get("/status/sessions/history/all?" + range(0, 1), {401, 403, 404});
      if (client_.has_failed()) return std::nullopt;
      const std::string account = history["MediaContainer"]["Metadata"].first()["accountID"].text();
      return User{account.empty() ? client_.key_name() : account, client_.key_name()};
    })};
  }

  std::optional<std::vector<Session>> sessions() override {
    if (!is_owner_) return std::nullopt;
    std::vector<Session> sessions;
    for (const Json& item : page_at("/status/sessions").items) {
      const bool is_in_a_file = item["type"].text() != "track" && !item["live"];
      sessions.push_back({.user_id = item["User"]["id"].text(),
                          .app = item["Player"]["machineIdentifier"].text(),
                          .playing = is_in_a_file ? entry_of(item, parts_of_playing(item)) : Entry(),
                          .is_paused = item["Player"]["state"].text() == "paused"});
    }
    return sessions;
  }

  std::vector<Entry> lists_of(const User& /*user*/) override {
    std::vector<Entry> entries;
    for (const Json& item : client_.follow([&](std::size_t start, std::size_t /*pages*/) {
           return page_at("/hubs/continueWatching/items?" + range(start, Client::max_items - start));
         })) {
      entries.push_back(entry_of(item, parts_of(item)));
    }
    return entries;
  }

  std::vector<Entry> added() override {
    constexpr int films = 1, episodes = 4;
    std::vector<Entry> entries;
    for (const int type : {films, episodes}) {
      const std::string route = fmt::format("/library/all?type={}&sort=addedAt:desc&{}", type, range(0, max_recent));
      for (const Json& item : page_at(route).items) {
        entries.emplace_back(entry_of(item, parts_of(item))).title.at_ms = item["addedAt"].whole() * 1000;
      }
    }
    return entries;
  }

 private:
  static std::string range(std::size_t start, std::size_t size) {
    return fmt::format("X-Plex-Container-Start={}&X-Plex-Container-Size={}", start, size);
  }

  /// An empty container has no Metadata at all.
  Client::Page page_at(const std::string& route) {
    const Json container = client_.get(route)["MediaContainer"];
    client_.expect(container["Metadata"].is_array() || (container["size"] && container["size"].whole() == 0));
    return {container["Metadata"].items(), container["totalSize"].number()};
  }

  static std::vector<Part> parts_of(const Json& item) {
    std::vector<Part> parts;
    for (const Json& part : item["Media"].first()["Part"].items()) {
      parts.push_back({part["file"].text(), part["duration"].number() / 1000});
    }
    return parts;
  }

  /// A session that is transcoded describes its stream, and not its file.
  std::vector<Part> parts_of_playing(const Json& item) {
    if (item["Media"].first()["Part"].first()["file"]) return parts_of(item);
    const std::string id = item["ratingKey"].text();
    return files_.get(id, [&] {
      const Json reply = client_.get("/library/metadata/" + url_encoded(id), {400, 404});
      const std::vector<Part> parts = parts_of(reply["MediaContainer"]["Metadata"].first());
      return client_.has_failed() ? std::nullopt : std::optional(parts);
    });
  }

  static Entry entry_of(const Json& item, std::span<const Part> parts) {
    Entry entry = left_at(item["viewOffset"].number() / 1000, item["lastViewedAt"].whole() * 1000, parts);
    entry.id = item["ratingKey"].text();
    entry.series = item["grandparentRatingKey"].text();
    return entry;
  }

  bool is_owner_ = false;
  Memo<User> user_{10min};
  Memo<std::vector<Part>> files_;
};

}  // namespace

const Kind plex{.name = "plex",
                .product = "Plex",
                .usual_port = 32400,
                .has_personal_keys = true,
                .key_header = "X-Plex-Token: {}",
                .right_key = "each person's X-Plex-Token, which ends the address of a title's Get Info > View XML",
                .open = make_source<Plex>};

}  // namespace pagewarm::servers
