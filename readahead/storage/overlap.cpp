#include "readahead/storage/overlap.h"

#include <algorithm>
#include <filesystem>

#include "readahead/storage/mount_point.h"
#include "readahead/storage/path.h"
#include "readahead/storage/roots.h"

namespace pagewarm::storage {
namespace {

using Location = std::filesystem::path;

/// As the kernel's own limit.
constexpr int max_links_followed = 40;

/// With no "." or "..", and no slash at its end.
Location normalised(const Location& location) { return (location / "").lexically_normal().parent_path(); }

/// Unlike `weakly_canonical`, it also follows a link to something that is not there yet.
Location with_links_followed(const Location& location, int& links_left) {
  Location real;
  for (const Location& name : location) {
    std::error_code is_no_link;
    const Location target = read_symlink(real / name, is_no_link);
    real = is_no_link || --links_left < 0 ? normalised(real / name) : with_links_followed(real / target, links_left);
  }
  return real;
}

Location with_links_followed(const Location& location) {
  int links_left = max_links_followed;
  return with_links_followed(location, links_left);
}

bool is_same_file(const Location& one, const Location& other) {
  std::error_code ignored;
  return one == other || equivalent(one, other, ignored);
}

/// Whether going up from `place`, past no hidden name, reaches a folder that `is_top` accepts.
bool climbs_to(Location place, const auto& is_top) {
  for (; !is_top(place); place = place.parent_path()) {
    if (!place.has_relative_path() || is_hidden(place.filename().native())) return false;
  }
  return true;
}

/// Where the other mounts of its file system would show `place`.
std::vector<Location> aliases_of(const Location& place, const std::vector<Mount>& mounts) {
  const Mount* own = mount_holding(mounts, place.native());
  if (own == nullptr) return {};
  const Location in_file_system = normalised(own->root / place.lexically_relative(own->point));
  std::vector<Location> aliases;
  for (const Mount& mount : mounts) {
    if (&mount == own || mount.device != own->device || !is_within(in_file_system.native(), mount.root)) continue;
    aliases.push_back(normalised(mount.point / in_file_system.lexically_relative(mount.root)));
  }
  return aliases;
}

/// The mount table alone may mislead: another mount can cover an alias, and NFS gives every export the root "/".
bool is_true_alias(Location alias, Location place) {
  for (std::error_code ignored; !exists(place, ignored) && place.has_relative_path(); place = place.parent_path()) {
    alias = alias.parent_path();
  }
  return is_same_file(alias, place);
}

}  // namespace

bool is_reachable_within(const std::string& place, const std::string& folder) {
  std::error_code no_working_folder;
  const Location named = std::filesystem::absolute(place, no_working_folder);
  const Location named_top = std::filesystem::absolute(folder, no_working_folder);
  if (climbs_to(normalised(named), [&](const Location& above) { return above == normalised(named_top); })) return true;

  const Location real = with_links_followed(named), top = with_links_followed(named_top);
  const auto is_top = [&](const Location& above) { return is_same_file(above, top); };
  return climbs_to(real, is_top) || std::ranges::any_of(aliases_of(real, read_mounts()), [&](const Location& alias) {
           return climbs_to(alias, is_top) && is_true_alias(alias, real);
         });
}

PrivatePlaces::PrivatePlaces(const std::vector<std::string>& places) {
  std::error_code no_working_folder;
  for (const std::string& place : places) {
    places_.push_back(with_links_followed(std::filesystem::absolute(place, no_working_folder)));
  }
  const std::vector<Mount> mounts = read_mounts();
  for (const std::string& place : places_) {
    const Mount* mount = mount_holding(mounts, place);
    if (mount == nullptr || !mount->is_union()) continue;
    if (std::string path = path_within(*mount, place); !path.empty()) on_unions_.push_back({place, std::move(path)});
  }
}

std::optional<std::string> PrivatePlaces::holding(const std::string& location, const std::vector<Mount>& mounts) const {
  std::vector<std::string> found;
  for (const std::string& place : places_) {
    if (is_within(location, place)) found.push_back(place);
    for (const Location& alias : aliases_of(place, mounts)) {
      if (is_within(location, alias.native()) && is_true_alias(alias, place)) found.push_back(alias);
    }
  }
  if (found.empty()) return std::nullopt;
  return std::ranges::max(found, {}, &std::string::size);
}

bool PrivatePlaces::is_shown_by_union(std::string_view in_union, const std::vector<Mount>& mounts) const {
  for (const std::string& place : places_) {
    // In a container, only the mount table has the end of the path that a place has on its disk.
    const Mount* mount = mount_holding(mounts, place);
    const std::string on_disk = mount != nullptr ? path_within(*mount, place) : place;
    for (std::string_view head = in_union; !head.empty(); head = head.substr(0, head.rfind('/'))) {
      if (!on_disk.ends_with(head) && !place.ends_with(head)) continue;
      std::error_code ignored;
      if (is_regular_file(Location(joined(place, in_union.substr(head.size()))), ignored)) return true;
    }
  }
  return false;
}

bool PrivatePlaces::is_stored_by_union(const std::string& location, const std::vector<Mount>& mounts) const {
  return std::ranges::any_of(on_unions_, [&](const OnUnion& own) {
    const auto leads_there = [&](std::string_view path) {
      std::error_code ignored;
      for (std::size_t at = path.find(own.in_union); at != std::string::npos; at = path.find(own.in_union, at + 1)) {
        if (!is_within(path.substr(at), own.in_union)) continue;
        if (is_regular_file(Location(joined(own.place, path.substr(at + own.in_union.size()))), ignored)) return true;
      }
      return false;
    };
    const Mount* mount = mount_holding(mounts, location);
    return leads_there(location) || (mount != nullptr && leads_there(path_within(*mount, location)));
  });
}

}  // namespace pagewarm::storage
