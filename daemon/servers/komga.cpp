#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"
#include "daemon/servers/memo.h"
#include "daemon/servers/source.h"

namespace pagewarm::servers {
namespace {

class Komga final : public Source {
 public:
  using Source::Source;

  std::vector<User> users() override {
    return {user_.get("", [&]() -> std::optional<User> {
      const Json me = client_.get("/api/v2/users/me");
      if (!me["id"]) return std::nullopt;
      return User{me["id"].text(), me["email"].text()};
    })};
  }

  std::vector<Entry> lists_of(const User& /*user*/) override {
    constexpr const char* in_progress = R"({"condition":{"readStatus":{"operator":"is","value":"IN_PROGRESS"}}})";
    std::vector<Entry> entries;
    for (const Json& book : paged("/api/v1/books/list?sort=readProgress.readDate,desc&", in_progress)) {
      const Json progress = book["readProgress"];
      const std::size_t page = std::max<std::int64_t>(progress["page"].whole(), 1) - 1;
      entries.push_back(entry_of(book, {.page = page, .at_ms = progress["readDate"].epoch_ms()}));
    }
    for (const Json& book : paged("/api/v1/books/ondeck?", nullptr)) {
      entries.push_back(entry_of(book, {.reason = Reason::next}));
    }
    return entries;
  }

  std::vector<Entry> added() override {
    std::vector<Entry> entries;
    for (const Json& book : paged("/api/v1/books/list?sort=createdDate,desc&", "{}")) {
      entries.push_back(entry_of(book, {.at_ms = book["created"].epoch_ms()}));
    }
    return entries;
  }

 private:
  std::vector<Json> paged(std::string_view route, const char* search) {
    return client_.follow([&](std::size_t /*items*/, std::size_t page) {
      const std::string asked = fmt::format("{}page={}&size={}", route, page, Client::max_items);
      const Json reply = search != nullptr ? client_.post(asked, search) : client_.get(asked);
      return Client::Page{client_.list(reply["content"]), reply["totalElements"].number()};
    });
  }

  Entry entry_of(const Json& book, Title title) {
    if (book["deleted"].is_true()) return {};
    Entry entry{book["id"].text(), book["seriesId"].text(), book["url"].text(), std::move(title)};
    // Only an admin is told the whole path. Others get the file's name, and a series is named after its folder.
    if (!entry.path.empty() && entry.path.find_first_of("/\\") == std::string::npos) {
      entry.path = fmt::format("{}/{}", folder_of(entry.series), entry.path);
    }
    return entry;
  }

  std::string folder_of(const std::string& series) {
    return folders_.get(series, [&] {
      const Json name = client_.get("/api/v1/series/" + url_encoded(series), {403, 404})["name"];
      return name ? std::optional(name.text()) : std::nullopt;
    });
  }

  Memo<User> user_;
  Memo<std::string> folders_;
};

}  // namespace

const Kind komga{.name = "komga",
                 .product = "Komga",
                 .usual_port = 25600,
                 .has_personal_keys = true,
                 .key_header = "X-API-Key: {}",
                 .right_key = "each person's key, from My Account > API Keys",
                 .open = make_source<Komga>};

}  // namespace pagewarm::servers
