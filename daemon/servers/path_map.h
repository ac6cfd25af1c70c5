#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "readahead/library/index.h"
#include "readahead/storage/roots.h"

namespace pagewarm::servers {

/// One `--path-map`: a folder as a server sees it, and on this machine.
struct PathRule {
  std::string theirs, ours;
};

/// From "THEIRS=OURS", where OURS is absolute, and in or above one of the `library`'s folders.
[[nodiscard]] std::optional<PathRule> parse_path_rule(std::string_view text, const std::vector<std::string>& library);

/// A server's path with forward slashes, and without the scheme and host of a share's URL, which may hold a password.
/// Empty for a stream from the internet, which is no file.
[[nodiscard]] std::string plain_path(std::string_view theirs);

/// Finds a server's files in our library, which it has mounted somewhere else. It goes by the index alone, so it makes
/// no storage operation, and cannot tell whether a file exists. One thread at a time.
///
/// A folder of theirs matches each of ours that ends in the same names, if one of those names is a title: "Season 1"
/// alone says nothing. What is left in front on both sides is a mount, such as /data/tvshows = Video/TV. Among several
/// matches, the mount that explains the most folders wins. Mounts also place what no match can: a file at the top of
/// the library, or in a folder that no scan has seen.
class PathMap {
 public:
  PathMap(const library::Index& index, const std::vector<std::string>& library, std::vector<PathRule> rules);

  /// For each plain path, its file, or the folder if it is a page. Nothing for one that is not found or is ambiguous.
  [[nodiscard]] std::vector<std::optional<storage::Path>> find(std::span<const std::string> paths);
  void index_changed() { is_stale_ = true; }

 private:
  struct Mount {
    std::string theirs;
    storage::Path ours;

    auto operator<=>(const Mount&) const = default;
  };
  struct Folder {
    std::vector<Mount> matches;
    std::optional<storage::Path> ours;
  };

  void match_folders();
  void place_folders();
  void guess_flat_library(std::span<const std::string> paths);
  [[nodiscard]] std::optional<storage::Path> best_match(std::string_view theirs, const Folder& folder) const;
  [[nodiscard]] std::optional<storage::Path> by_known_mount(std::string_view theirs) const;
  [[nodiscard]] std::optional<storage::Path> at_a_root(std::string_view theirs) const;
  [[nodiscard]] std::optional<storage::Path> file_at(std::string_view theirs) const;
  [[nodiscard]] bool is_root(const storage::Path& folder) const;

  const library::Index& index_;
  const storage::Roots roots_;
  const std::vector<storage::Path> tops_;
  std::vector<PathRule> rules_;  ///< The longest first.
  /// Theirs. Those that have left the lists stay, since they are evidence.
  std::map<std::string, Folder, std::less<>> folders_;
  std::map<Mount, std::size_t> folders_explained_;
  bool is_stale_ = false;
};

}  // namespace pagewarm::servers
