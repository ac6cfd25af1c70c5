// audiobookshelf's shelves answer only for the key's owner, so each user's are worked out here from their progress.
// Never ask for a cover: that is read from the library.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/escape.h"
#include "daemon/servers/memo.h"
#include "daemon/servers/source.h"

namespace pagewarm::servers {
namespace {

/// As a filter takes its value: base64, percent-encoded.
std::string filter_value(std::string_view text) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string encoded;
  for (std::size_t bit = 0; bit < text.size() * 8; bit += 6) {
    const auto byte = [&](std::size_t at) { return at < text.size() ? static_cast<unsigned char>(text[at]) : 0; };
    encoded += digits[((byte(bit / 8) << 8 | byte(bit / 8 + 1)) >> (10 - bit % 8)) & 63];
  }
  return url_encoded(encoded.append((4 - encoded.size() % 4) % 4, '='));
}

class Audiobookshelf final : public Source {
 public:
  using Source::Source;

  std::vector<User> users() override {
    const std::vector<Json> replies = client_.list(client_.get("/api/users")["users"]);
    // A phone that has listened offline opens no session. It only adds one to the history.
    std::map<std::string, std::string> listened;
    for (const Json& session : client_.get("/api/sessions?sort=updatedAt&desc=1", {404})["sessions"].items()) {
      listened[session["userId"].text()] += session["updatedAt"].text();
    }
    std::vector<User> users;
    for (const Json& user : replies) {
      if (user["isActive"] && !user["isActive"].is_true()) continue;
      const std::string id = user["id"].text();
      users.push_back({id, user["username"].text(), user["lastSeen"].text() + listened[id].substr(0, 13)});
    }
    return users;
  }

  std::optional<std::vector<Session>> sessions() override {
    // A paused session stays open for 36 hours. One that plays reports every 10 s, or every 60 s on mobile data.
    constexpr std::int64_t longest_silence_ms = 90'000;
    const Json reply = client_.get("/api/users/online");
    std::vector<Session> sessions;
    for (const Json& user : reply["usersOnline"].items()) {
      sessions.push_back({.user_id = user["id"].text(), .activity = user["lastSeen"].text()});
    }
    for (const Json& open : client_.list(reply["openSessions"])) {
      if (open["updatedAt"].whole() < epoch_ms_now() - longest_silence_ms) continue;
      sessions.push_back({.user_id = open["userId"].text(),
                          .playing = entry_at(open["libraryItemId"].text(), open["episodeId"].text(), open["id"].text(),
                                              open["currentTime"].number(), 0)});
    }
    return sessions;
  }

  std::vector<Entry> lists_of(const User& user) override {
    const Json reply = client_.get("/api/users/" + url_encoded(user.id));
    std::vector<Json> history = client_.list(reply["mediaProgress"]);
    std::ranges::sort(history, std::greater(), [](const Json& each) { return each["lastUpdate"].whole(); });

    std::vector<Entry> entries;
    std::vector<Json> finished;
    for (const Json& progress : history) {
      const double seconds = progress["currentTime"].number();
      if (progress["isFinished"].is_true()) {
        if (!progress["episodeId"]) finished.push_back(progress);
      } else if (seconds > 0 && !progress["hideFromContinueListening"].is_true() &&
                 entries.size() < Client::max_items) {
        entries.push_back(entry_at(progress["libraryItemId"].text(), progress["episodeId"].text(),
                                   progress["mediaUpdatedAt"].text(), seconds, progress["lastUpdate"].whole()));
      }
    }
    std::set<std::string> closed_series;
    for (const Json& hidden : reply["seriesHideFromContinueListening"].items()) closed_series.insert(hidden.text());
    for (const Entry& begun : entries) closed_series.insert(begun.series);
    add_next_books(entries, finished, closed_series);
    return entries;
  }

  std::vector<Entry> added() override {
    std::vector<Entry> entries;
    for (const Json& library : client_.list(client_.get("/api/libraries")["libraries"])) {
      const std::string route = "/api/libraries/" + url_encoded(library["id"].text());
      if (library["mediaType"].text() == "podcast") {
        const Json reply = client_.get(fmt::format("{}/recent-episodes?limit={}", route, max_recent));
        for (const Json& episode : client_.list(reply["episodes"])) {
          entries.push_back({.id = episode["id"].text(),
                             .path = episode["audioFile"]["metadata"]["path"].text(),
                             .title = {.at_ms = episode["addedAt"].whole()}});
        }
        continue;
      }
      const Json reply =
          client_.get(fmt::format("{}/items?sort=addedAt&desc=1&minified=1&limit={}", route, max_recent));
      for (const Json& item : client_.list(reply["results"])) {
        entries.push_back(entry_at(item["id"].text(), "", item["updatedAt"].text(), 0, item["addedAt"].whole()));
      }
    }
    return entries;
  }

 private:
  /// A book, or one episode of a podcast.
  struct Recording {
    std::string library;
    std::vector<std::string> series;
    std::vector<Part> parts;
  };

  /// `version` is any text that changes when the item may have.
  Recording recording(const std::string& id, const std::string& episode, const std::string& version) {
    if (id.empty()) return {};
    return recordings_.get(id + episode + version, [&]() -> std::optional<Recording> {
      const Json item = client_.get(fmt::format("/api/items/{}?expanded=1", url_encoded(id)), {403, 404});
      if (!item) return std::nullopt;
      const Json media = item["media"];
      client_.expect(media["tracks"] || media["episodes"]);
      Recording found{item["libraryId"].text()};
      for (const Json& series : media["metadata"]["series"].items()) found.series.push_back(series["id"].text());
      for (const Json& track : media["tracks"].items()) {
        found.parts.push_back({track["metadata"]["path"].text(), track["duration"].number()});
      }
      for (const Json& each : media["episodes"].items()) {
        if (each["id"].text() == episode) found.parts.push_back({each["audioFile"]["metadata"]["path"].text()});
      }
      return client_.has_failed() ? std::nullopt : std::optional(found);
    });
  }

  Entry entry_at(const std::string& id, const std::string& episode, const std::string& version, double seconds,
                 std::int64_t at_ms) {
    const Recording found = recording(id, episode, version);
    Entry entry = left_at(seconds, at_ms, found.parts);
    entry.id = id + episode;
    if (!found.series.empty()) entry.series = found.series.front();
    return entry;
  }

  /// In each series that is not closed, the first unfinished book after the one that was finished last.
  void add_next_books(std::vector<Entry>& entries, std::span<const Json> finished, std::set<std::string>& closed) {
    std::set<std::string> done;
    for (const Json& progress : finished) done.insert(progress["libraryItemId"].text());
    for (const Json& progress : finished.first(std::min(finished.size(), max_recent))) {
      const std::string id = progress["libraryItemId"].text(), version = progress["lastUpdate"].text();
      const Recording book = recording(id, "", version);
      for (const std::string& series : book.series) {
        if (!closed.insert(series).second) continue;
        const std::vector<std::string> books = books_of(book.library, series, version);
        const auto next = std::find_if(std::ranges::find(books, id), books.end(),
                                       [&](const std::string& later) { return !done.contains(later); });
        if (next == books.end()) continue;
        entries.emplace_back(entry_at(*next, "", version, 0, progress["lastUpdate"].whole())).series = series;
      }
    }
  }

  std::vector<std::string> books_of(const std::string& library, const std::string& series, const std::string& version) {
    return series_.get(series + version, [&] {
      const Json reply = client_.get(fmt::format("/api/libraries/{}/items?filter=series.{}&sort=sequence&minified=1",
                                                 url_encoded(library), filter_value(series)));
      std::vector<std::string> books;
      for (const Json& item : client_.list(reply["results"])) books.push_back(item["id"].text());
      return client_.has_failed() ? std::nullopt : std::optional(books);
    });
  }

  Memo<Recording> recordings_;
  Memo<std::vector<std::string>> series_;
};

}  // namespace

const Kind audiobookshelf{.name = "audiobookshelf",
                          .product = "audiobookshelf",
                          .usual_port = 80,
                          .key_header = "Authorization: Bearer {}",
                          .right_key = "an active key for an admin, from Settings > API Keys",
                          .open = make_source<Audiobookshelf>};

}  // namespace pagewarm::servers
