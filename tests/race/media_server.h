#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "daemon/servers/source.h"
#include "tests/race/player.h"

namespace pagewarm::race {

struct Playback {
  std::string user;
  std::filesystem::path file;
  bool is_remux = false;
};

/// Jellyfin, as its users' apps see it. Any thread. Calls throw if it fails.
class MediaServer {
 public:
  enum class Event { started, progressed, stopped };

  virtual ~MediaServer() = default;

  [[nodiscard]] virtual const servers::Server& address() const = 0;
  [[nodiscard]] virtual Player player_for(const Playback& playback) = 0;
  virtual void report(const Playback& playback, Event event, Duration position) = 0;

  /// What is on the home screens of those who use `library`, and then its newest titles, asked for as pagewarmd does.
  [[nodiscard]] std::vector<servers::Entry> listed_titles(const std::filesystem::path& library) const;
};

/// Each of `files` lies below a folder named Shows, Films or Books.
struct Catalogue {
  std::vector<std::string> users;
  std::vector<std::filesystem::path> files;
};

/// Answers what pagewarmd asks, by Jellyfin's rules for what is resumed and what is next. It serves no media: its
/// players read the files themselves.
[[nodiscard]] std::unique_ptr<MediaServer> start_stand_in(const Catalogue& catalogue);

/// Adds the users and three libraries to a server on this machine, scans them, and removes them when it is destroyed.
[[nodiscard]] std::unique_ptr<MediaServer> set_up_jellyfin(const servers::Server& server, const Catalogue& catalogue);

}  // namespace pagewarm::race
