#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "daemon/servers/client.h"
#include "daemon/servers/title.h"

// What a kind of server has to provide. To add one, write its file, and name its `Kind` in kind.h.
namespace pagewarm::servers {

using Reason = Title::Reason;

/// A title in its server's terms.
struct Entry {
  std::string id, series;  ///< The server's. `series` is empty for what stands alone.
  std::string path;        ///< As the server sees it. Empty for what is no file, or is not worth holding.
  Title title;             ///< Without its file and viewer.

  bool operator==(const Entry&) const = default;
};

struct User {
  std::string id, name;
  /// Any text that changes when this user does something. Nothing if the server has no such sign.
  std::optional<std::string> activity;
};

/// An app that is open.
struct Session {
  std::string user_id;
  std::string app;       ///< Tells a user's apps apart, and outlasts signing in again.
  std::string activity;  ///< Changes when someone uses it.
  std::optional<Entry> playing;
  bool is_paused = false;
};

/// Turns one key's replies into entries. It asks only what the server answers from its database: a reply for which
/// the server looks at a file would wake a disk. If the client fails meanwhile, what is returned is ignored.
class Source {
 public:
  /// How many are looked at of what was just added or finished, where each may cost a request.
  static constexpr std::size_t max_recent = 20;

  explicit Source(Client& client) : client_(client) {}
  virtual ~Source() = default;

  /// Those whose lists this key can read. It is asked before anything else.
  virtual std::vector<User> users() = 0;
  /// Asked every few seconds, so it must be cheap. Nothing if the server does not tell this key.
  virtual std::optional<std::vector<Session>> sessions() { return std::nullopt; }
  /// What `user` can resume, and what is next.
  virtual std::vector<Entry> lists_of(const User& user) = 0;
  virtual std::vector<Entry> added() = 0;

 protected:
  Client& client_;
};

template <class Concrete>
std::unique_ptr<Source> make_source(Client& client) {
  return std::make_unique<Concrete>(client);
}

/// One of the files that a book, film or chapter is cut into.
struct Part {
  std::string path;
  double length = 0;  ///< In seconds or pages.
};

/// The file in which `position` falls. `position` is then relative to that file.
inline std::string seek(std::span<const Part> parts, double& position) {
  for (; parts.size() > 1 && position >= parts.front().length; parts = parts.subspan(1)) {
    position -= parts.front().length;
  }
  return parts.empty() ? "" : parts.front().path;
}

/// Video or sound that was left at `seconds`: to be resumed, or next if it has not been begun.
inline Title left_at(double seconds, std::int64_t at_ms) {
  if (seconds == 0) return {.reason = Reason::next, .at_ms = at_ms};
  return {.reason = Reason::resume, .seconds = seconds, .at_ms = at_ms};
}

/// The same for what is in several files.
inline Entry left_at(double seconds, std::int64_t at_ms, std::span<const Part> parts) {
  Entry entry{.title = left_at(seconds, at_ms)};
  entry.path = seek(parts, seconds);
  if (entry.title.seconds) entry.title.seconds = seconds;
  return entry;
}

}  // namespace pagewarm::servers
