#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/result.h"

namespace pagewarm::signin {

/// The browsers that are signed in. Only digests are kept, so the stored form lets nobody in. Does no I/O and reads no
/// clock: times are seconds since the epoch.
class Sessions {
 public:
  static constexpr std::chrono::seconds lifetime = std::chrono::days{90};
  static constexpr std::size_t max_for_a_user = 32;

  struct Session {
    std::string user;
    std::string password_stamp;
    std::int64_t expires = 0;

    /// A session ends when its user's password changes, or its user is removed.
    [[nodiscard]] bool belongs_to(std::string_view hash) const;
  };

  /// Skips damaged lines. Fails on a format that it does not know.
  [[nodiscard]] static Result<Sessions> parse(std::string_view text);
  [[nodiscard]] std::string text() const;

  /// Returns the token for the browser. Past `max_for_a_user`, that user's oldest session ends.
  [[nodiscard]] std::string open(const std::string& user, std::string_view hash, std::int64_t now);
  /// Null if there is none, or it has expired.
  [[nodiscard]] const Session* find(std::string_view token, std::int64_t now) const;
  /// False if there was none.
  bool close(std::string_view token);

 private:
  std::map<std::string, Session> by_digest_;
};

}  // namespace pagewarm::signin
