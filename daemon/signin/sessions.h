#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/result.h"
#include "daemon/data/folder.h"
#include "daemon/signin/file_job.h"

namespace pagewarm::signin {

/// The browsers that are signed in. Only digests are kept, so the stored form lets nobody in. Does no I/O and reads no
/// clock: times are seconds since the epoch.
class Sessions {
 public:
  static constexpr std::chrono::seconds lifetime = std::chrono::days{90};
  static constexpr std::size_t max_per_user = 32;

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

  /// Returns the token for the browser. Past `max_per_user`, that user's oldest session ends.
  [[nodiscard]] std::string open(const std::string& user, std::string_view hash, std::int64_t now);
  /// Null if there is none, or it has expired.
  [[nodiscard]] const Session* find(std::string_view token, std::int64_t now) const;
  /// False if there was none.
  bool close(std::string_view token);
  /// How many have been closed.
  [[nodiscard]] std::uint64_t revocations() const { return revocations_; }

 private:
  std::map<std::string, Session> by_digest_;
  std::uint64_t revocations_ = 0;
};

/// Keeps sessions across restarts, in DATA/sessions. A file that cannot be read is reported and left untouched, and
/// sessions then last only as long as the daemon. A save that fails is tried until it works. Loop thread only.
class SessionFile {
 public:
  SessionFile(loop::Loop& loop, data::Folder& data);

  /// Blocks.
  void load();

  [[nodiscard]] Sessions& sessions() { return sessions_; }
  void save(std::function<void()> then);

 private:
  void follow_up(const FileJob::Outcome& saved);

  std::string path_;  ///< Empty if nothing may be written.
  Sessions sessions_;
  Duration pause_{};  ///< Before the next try. Zero unless the last save failed.
  std::uint64_t revocations_saving_ = 0, revocations_saved_ = 0;
  FileJob saving_;
  loop::Timer retry_;
};

}  // namespace pagewarm::signin
