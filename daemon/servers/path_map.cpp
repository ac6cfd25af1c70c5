#include "daemon/servers/path_map.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <tuple>
#include <unordered_map>

#include "base/text.h"
#include "readahead/naming/file_names.h"
#include "readahead/naming/layout.h"

namespace pagewarm::servers {
namespace {

using storage::Path;

std::string_view last_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view folder_above(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string_view without_first_name(std::string_view path) {
  const std::size_t slash = path.find('/');
  return slash == std::string_view::npos ? "" : path.substr(slash + 1);
}

std::string without_last_slash(std::string path) {
  while (path.ends_with('/')) path.pop_back();
  return path;
}

/// The shortest end of `folder` that holds a title: "Harbor/Season 1" of "/tv/Harbor/Season 1".
std::string_view titled_tail(std::string_view folder) {
  std::string_view title = folder;
  for (; title.find('/') != std::string_view::npos; title = folder_above(title)) {
    const naming::FolderRole role = naming::role_of(last_name(folder_above(title)), last_name(title));
    if (role != naming::FolderRole::division) break;
  }
  return folder.substr(title.rfind('/') + 1);
}

/// The item with the highest `merit`, or null if there is none or a tie.
template <class Range, class Merit>
auto sole_best(const Range& items, Merit merit) {
  const auto best = std::ranges::max_element(items, {}, merit);
  return best != items.end() && std::ranges::count(items, merit(*best), merit) == 1 ? &*best : nullptr;
}

constexpr auto its_count = [](const auto& counted) { return counted.second; };

std::optional<Path> below(const Path& folder, std::string_view rest) {
  const Result<Path> path = Path::parse(fmt::format("{}/{}", folder.text(), rest));
  return path ? std::optional(*path) : std::nullopt;
}

}  // namespace

std::optional<PathRule> parse_path_rule(std::string_view text, const std::vector<std::string>& library) {
  const std::size_t equals = text.find("=/");
  if (equals == 0 || equals == std::string_view::npos) return std::nullopt;
  const PathRule rule{without_last_slash(plain_path(text.substr(0, equals))),
                      without_last_slash(std::filesystem::path(text.substr(equals + 1)).lexically_normal())};
  const storage::Roots roots(library);
  const bool meets_the_library = std::ranges::any_of(roots.tops(), [&](const Path& top) {
    const std::string root = roots.given_location(top).value_or("");
    return storage::is_within(rule.ours, root) || storage::is_within(root, rule.ours);
  });
  return meets_the_library ? std::optional(rule) : std::nullopt;
}

std::string plain_path(std::string_view theirs) {
  if (equal_ignoring_case(naming::extension_of(theirs), "strm")) return "";
  if (const std::size_t host = theirs.find("://"); host < theirs.find('/')) {
    const std::string scheme = lower_ascii(theirs.substr(0, host));
    if (scheme != "smb" && scheme != "nfs" && scheme != "file") return "";
    theirs.remove_prefix(std::min(theirs.size(), theirs.find('/', host + 3)));
  }
  std::string path(theirs);
  // On Linux a backslash can be part of a name.
  const bool is_windows = path.starts_with("\\\\") || path.find(":\\") == 1;
  if (is_windows) std::ranges::replace(path, '\\', '/');
  return path;
}

PathMap::PathMap(const library::Index& index, const std::vector<std::string>& library, std::vector<PathRule> rules)
    : index_(index), roots_(library), tops_(roots_.tops()), rules_(std::move(rules)) {
  std::ranges::sort(rules_, std::greater(), [](const PathRule& rule) { return rule.theirs.size(); });
}

std::vector<std::optional<Path>> PathMap::find(std::span<const std::string> paths) {
  constexpr std::size_t max_folders = 20'000;
  if (folders_.size() > max_folders) folders_.clear();
  for (const std::string& path : paths) is_stale_ |= folders_.try_emplace(std::string(folder_above(path))).second;
  if (std::exchange(is_stale_, false)) {
    match_folders();
    place_folders();
    guess_flat_library(paths);
  }
  std::vector<std::optional<Path>> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) {
    std::optional<Path>& file = files.emplace_back(file_at(path));
    if (file && naming::is_page_name(file->name())) file = file->parent();
  }
  return files;
}

// One pass over the index serves all of their folders.
void PathMap::match_folders() {
  std::unordered_multimap<std::string_view, decltype(folders_)::pointer> by_tail;
  for (auto& each : folders_) {
    each.second = {};
    by_tail.emplace(titled_tail(each.first), &each);
  }
  index_.for_each({}, [&](const library::Index::Folder& folder) {
    const std::string_view ours = folder.path.text();
    for (std::string_view tail = ours; !tail.empty(); tail = without_first_name(tail)) {
      for (auto [match, end] = by_tail.equal_range(tail); match != end; ++match) {
        std::string_view theirs = match->second->first;
        Path mounted = folder.path;
        for (; !mounted.is_top() && mounted.name() == last_name(theirs); mounted = mounted.parent()) {
          theirs = folder_above(theirs);
        }
        match->second->second.matches.push_back({std::string(theirs), mounted});
      }
    }
  });
}

void PathMap::place_folders() {
  folders_explained_.clear();
  for (const auto& [theirs, folder] : folders_) {
    for (const Mount& mount : folder.matches) ++folders_explained_[mount];
  }
  for (auto& [theirs, folder] : folders_) {
    folder.ours = folder.matches.empty() ? by_known_mount(theirs) : best_match(theirs, folder);
    if (folder.matches.empty() && !folder.ours) folder.ours = at_a_root(theirs);
  }
}

std::optional<Path> PathMap::best_match(std::string_view theirs, const Folder& folder) const {
  const auto merit = [&](const Mount& mount) {
    const bool is_same_place = roots_.given_location(mount.ours) == mount.theirs;
    return std::tuple(is_same_place, folders_explained_.at(mount), -std::ssize(mount.theirs), is_root(mount.ours));
  };
  const Mount* best = sole_best(folder.matches, merit);
  return best != nullptr ? below(best->ours, theirs.substr(best->theirs.size())) : std::nullopt;
}

/// Goes by the deepest mount above `theirs`, if that is one that explains more than any other there.
std::optional<Path> PathMap::by_known_mount(std::string_view theirs) const {
  for (std::string_view above = theirs;; above = folder_above(above)) {
    const auto first = folders_explained_.lower_bound({std::string(above)});
    const auto end = std::find_if(first, folders_explained_.end(), [&](auto& it) { return it.first.theirs != above; });
    if (first == end && above.empty()) return std::nullopt;
    if (first == end) continue;
    const auto* best = sole_best(std::ranges::subrange(first, end), its_count);
    if (best == nullptr) return std::nullopt;
    const std::optional<Path> ours = below(best->first.ours, theirs.substr(above.size()));
    if (!ours) return std::nullopt;
    // A mount of their whole file system would explain anything, and the top of several roots holds only those.
    const bool needs_proof = above.empty() || (best->first.ours.is_top() && roots_.has_several());
    const std::string_view rest = best->first.ours.rest_of(*ours);
    const bool is_proven = !rest.empty() && index_.find(best->first.ours.child(rest.substr(0, rest.find('/'))));
    return !needs_proof || is_proven ? ours : std::nullopt;
  }
}

/// Directly in a root, even "Season 1" is enough: the library may be one show.
std::optional<Path> PathMap::at_a_root(std::string_view theirs) const {
  for (std::string_view tail = titled_tail(theirs); !tail.empty(); tail = without_first_name(tail)) {
    std::vector<Path> found;
    for (const Path& top : tops_) {
      if (const std::optional<Path> ours = below(top, tail); ours && index_.find(*ours)) found.push_back(*ours);
    }
    if (found.size() == 1) return found.front();
  }
  return std::nullopt;
}

/// A library whose files all lie at its top has no folder to match. If just one root holds files and is not explained
/// yet, it is taken to be the unplaced folder of theirs that holds the most titles.
void PathMap::guess_flat_library(std::span<const std::string> paths) {
  std::vector<Path> flat = tops_;
  std::erase_if(flat, [&](const Path& top) {
    const auto is_in_it = [&](const auto& each) { return each.second.ours && top.contains(*each.second.ours); };
    return std::ranges::any_of(folders_, is_in_it) ||
           index_.find(top).value_or(library::Index::Folder{}).chapter_files == 0;
  });
  std::map<std::string_view, std::size_t> titles;
  for (const std::string& path : paths) {
    if (naming::is_chapter_file_name(path) && !file_at(path)) ++titles[folder_above(path)];
  }
  const auto* most = sole_best(titles, its_count);
  if (flat.size() == 1 && most != nullptr) folders_.find(most->first)->second.ours = flat.front();
}

std::optional<Path> PathMap::file_at(std::string_view theirs) const {
  if (std::ranges::count(split(theirs, '/'), "..") > 0 || last_name(theirs).empty()) return std::nullopt;
  for (const PathRule& rule : rules_) {
    if (!storage::is_within(theirs, rule.theirs)) continue;
    return roots_.path_at(fmt::format("{}{}", rule.ours, theirs.substr(rule.theirs.size())));
  }
  const std::optional<Path>& folder = folders_.find(folder_above(theirs))->second.ours;
  return folder ? below(*folder, last_name(theirs)) : std::nullopt;
}

bool PathMap::is_root(const Path& folder) const { return folder.is_top() || std::ranges::count(tops_, folder) > 0; }

}  // namespace pagewarm::servers
