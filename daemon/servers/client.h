#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/time.h"
#include "daemon/servers/json.h"
#include "daemon/servers/kind.h"

namespace pagewarm::servers {

/// Asks one server, with one of its keys, over a connection that stays open. Calls block; one thread at a time.
///
/// A failure sticks, as a stream's does: every later reply is absent until `take_problem`. So code that reads replies
/// has no error paths, and whoever called it checks once.
class Client {
 public:
  /// Statuses that make a reply absent without being a failure.
  using Tolerated = std::initializer_list<int>;
  struct Page {
    std::vector<Json> items;
    double total = 0;  ///< Of the whole list.
  };

  static constexpr std::size_t max_reply_bytes = 16 << 20;
  static constexpr Duration timeout = 20s;
  /// Of any one list. Home screens show fewer.
  static constexpr std::size_t max_items = 50;

  Client(const Server& server, std::size_t key_index);

  Json get(const std::string& route, Tolerated tolerated = {}) { return request(route, nullptr, tolerated); }
  /// For searches, which some servers take only as a POST.
  Json post(const std::string& route, const char* json, Tolerated tolerated = {}) {
    return request(route, json, tolerated);
  }

  /// Fails unless the last reply `is_as_expected`. A reply that lacks its list must not pass for an empty list.
  void expect(bool is_as_expected);
  /// The items of what must be an array.
  std::vector<Json> list(const Json& array);
  /// The start of a paged list, up to `max_items`. `ask` gets the number of items and of pages so far.
  std::vector<Json> follow(const std::function<Page(std::size_t items, std::size_t pages)>& ask);

  /// What went wrong and the way out, in words that stay the same for as long as the cause does. They hold nothing of
  /// a request or a reply, since either can carry a token.
  [[nodiscard]] std::optional<std::string> take_problem() { return std::exchange(problem_, std::nullopt); }
  [[nodiscard]] bool has_failed() const { return problem_.has_value(); }
  [[nodiscard]] std::optional<TimePoint> last_answer() const { return last_answer_; }

  [[nodiscard]] const std::string& key() const { return server_.keys[key_index_]; }
  /// "key 2".
  [[nodiscard]] std::string key_name() const;
  /// Replaces the header that carries the key. Empty puts that back.
  void authorize_with(std::string header) { token_header_ = std::move(header); }

 private:
  Json request(const std::string& route, const char* json, Tolerated tolerated);
  [[nodiscard]] std::string explain_transport(int curl_code) const;
  [[nodiscard]] std::string explain_status(long status) const;

  const Server& server_;
  const Kind& kind_;
  const std::size_t key_index_;
  const std::unique_ptr<void, void (*)(void*)> curl_;
  std::string token_header_;
  std::optional<std::string> problem_;
  std::optional<TimePoint> last_answer_;
};

}  // namespace pagewarm::servers
