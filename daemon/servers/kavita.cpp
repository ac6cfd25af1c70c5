// Never ask Kavita for Reader/chapter-info: that extracts the chapter.
#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"
#include "daemon/servers/memo.h"
#include "daemon/servers/source.h"
#include "readahead/naming/file_names.h"

namespace pagewarm::servers {
namespace {

class Kavita final : public Source {
 public:
  using Source::Source;

  std::vector<User> users() override {
    return {user_.get("", [&]() -> std::optional<User> {
      client_.authorize_with("");
      const bool takes_the_header = static_cast<bool>(client_.post(on_deck(1), "{}", {401}));
      const std::string name = (takes_the_header ? client_.get("/api/Account") : sign_in())["username"].text();
      if (name.empty()) return std::nullopt;
      return User{name, name};
    })};
  }

  std::vector<Entry> lists_of(const User& /*user*/) override {
    std::vector<Entry> entries;
    std::int64_t read_before = 0;
    for (const Json& series : client_.list(client_.post(on_deck(Client::max_items), "{}"))) {
      const std::string version = fmt::format("{}/{}", series["pagesRead"].text(), series["pages"].text());
      Entry& entry = entries.emplace_back(continue_point(series["id"].text(), version));
      // Some versions give every series the date of the first.
      const std::int64_t read = series["latestReadDate"].epoch_ms();
      if (std::exchange(read_before, read) != read && entry.title.at_ms == 0) entry.title.at_ms = read;
    }
    return entries;
  }

  std::vector<Entry> added() override {
    std::vector<Entry> entries;
    for (const Json& series : client_.list(client_.post("/api/Series/recently-updated-series", "{}"))) {
      if (entries.size() == max_recent) break;
      Entry& entry = entries.emplace_back(continue_point(series["seriesId"].text(), series["created"].text()));
      entry.title.at_ms = series["created"].epoch_ms();
    }
    return entries;
  }

 private:
  static std::string on_deck(std::size_t size) {
    return fmt::format("/api/Series/on-deck?libraryId=0&PageNumber=1&PageSize={}", size);
  }

  /// Before 0.8.9, Kavita takes a key only in this route's query, in exchange for a token.
  Json sign_in() {
    Json user = client_.post("/api/Plugin/authenticate?pluginName=pagewarm&apiKey=" + url_encoded(client_.key()), "{}");
    const std::string token = user["token"].text();
    client_.expect(!token.empty() && std::ranges::all_of(token, [](char c) { return c > ' '; }));
    if (client_.has_failed()) return {};
    client_.authorize_with("Authorization: Bearer " + token);
    return user;
  }

  /// What "Continue" opens. `version` is any text that changes when that may have.
  Entry continue_point(const std::string& series, const std::string& version) {
    return points_.get(fmt::format("{} {}", series, version), [&]() -> std::optional<Entry> {
      const Json chapter = client_.get("/api/Reader/continue-point?seriesId=" + url_encoded(series), {204, 404});
      if (!chapter) return std::nullopt;
      std::vector<Part> parts;
      for (const Json& file : client_.list(chapter["files"])) {
        parts.push_back({file["filePath"].text(), file["pages"].number()});
      }
      const double read = chapter["pagesRead"].number();
      const bool is_begun = read > 0 && read < chapter["pages"].number();
      double page = is_begun ? read : 0;
      Entry entry{chapter["id"].text(), series, seek(parts, page), {.reason = Reason::next}};
      // A chapter of loose images has a file for each page. Its folder is the title.
      if (naming::is_page_name(entry.path)) page = is_begun ? read : 0;
      if (is_begun) {
        entry.title = {.page = static_cast<std::size_t>(page), .at_ms = chapter["lastReadingProgressUtc"].epoch_ms()};
      }
      return client_.has_failed() ? std::nullopt : std::optional(entry);
    });
  }

  Memo<User> user_{1h};  ///< Well within a token's life.
  Memo<Entry> points_;
};

}  // namespace

const Kind kavita{.name = "kavita",
                  .product = "Kavita",
                  .usual_port = 5000,
                  .has_personal_keys = true,
                  .copies_chapters = true,
                  .key_header = "x-api-key: {}",
                  .right_key = "each person's key, from their settings in Kavita",
                  .open = make_source<Kavita>};

}  // namespace pagewarm::servers
