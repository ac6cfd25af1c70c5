#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

// The media servers that can be asked, and the settings that name one.
namespace pagewarm::servers {

class Client;
class Source;

struct Kind {
  std::string_view name;     ///< As the flags and the status have it.
  std::string_view product;  ///< As its makers write it.
  int usual_port = 0;
  bool has_personal_keys = false;  ///< A key shows one person's lists, so a household gives several.
  bool copies_chapters = false;    ///< It reads all of one before it shows a page.
  std::string_view key_header;     ///< With {} for the key.
  std::string_view right_key;      ///< Completes "set KIND_KEY to".
  std::unique_ptr<Source> (*open)(Client& client) = nullptr;

  /// "JELLYFIN_URL" for "URL".
  [[nodiscard]] std::string variable(std::string_view suffix) const;
};

extern const Kind jellyfin, audiobookshelf, emby, plex, komga, kavita;
inline constexpr std::array kinds{&jellyfin, &audiobookshelf, &emby, &plex, &komga, &kavita};

struct Server {
  const Kind* kind = nullptr;
  std::string url;  ///< With no slash at its end, and nothing secret in it.
  std::vector<std::string> keys;
  std::string ca_file;  ///< Trusted in place of the system's authorities, unless it is empty.
};

/// From an address as a browser shows it, and keys as people paste them, with commas or lines between. An error names
/// the setting and never repeats its value, since either may hold a secret.
Result<Server> parse_server(const Kind& kind, std::string_view url, std::string_view keys);

}  // namespace pagewarm::servers
