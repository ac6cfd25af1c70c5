#include "readahead/storage/mergerfs.h"

#include <fmt/core.h>
#include <linux/limits.h>
#include <sys/xattr.h>

#include <algorithm>

#include "base/text.h"
#include "readahead/storage/mount_point.h"

namespace pagewarm::storage::mergerfs {
namespace {

std::string attribute(const std::string& location, std::string_view name) {
  std::string value(XATTR_SIZE_MAX, '\0');
  const std::string key = fmt::format("user.mergerfs.{}", name);
  const ssize_t size = lgetxattr(location.c_str(), key.c_str(), value.data(), value.size());
  return value.substr(0, std::max<ssize_t>(size, 0));
}

std::string without_last_slashes(std::string_view folder) {
  while (folder.size() > 1 && folder.ends_with('/')) folder.remove_suffix(1);
  return std::string(folder);
}

}  // namespace

std::optional<std::string> control_file(const Mount& mount, const std::vector<Mount>& all) {
  if (mount.type != "fuse.mergerfs") return std::nullopt;
  const auto whole =
      std::ranges::find_if(all, [&](const Mount& each) { return each.device == mount.device && each.root == "/"; });
  return whole == all.end() ? std::nullopt : std::optional(joined(whole->point, ".mergerfs"));
}

std::string setting(const std::string& control_file, std::string_view name) { return attribute(control_file, name); }

// Each is "PATH=MODE", perhaps with ",MINFREESPACE".
std::vector<std::string> branches(const std::string& control_file) {
  const std::string list = attribute(control_file, "branches");
  std::vector<std::string> names;
  for (const std::string_view each : split(list, ':')) {
    if (!each.empty()) names.push_back(without_last_slashes(each.substr(0, each.rfind('='))));
  }
  return names;
}

std::vector<std::string> branches_with(const std::string& location) {
  const std::string inside = attribute(location, "relpath"), list = attribute(location, "allpaths");
  std::vector<std::string> names;
  for (const std::string_view each : split(list, '\0')) {
    if (each.empty() || !each.ends_with(inside)) continue;
    names.push_back(without_last_slashes(each.substr(0, each.size() - inside.size())));
  }
  return names;
}

std::string branch_of(const std::string& location) { return without_last_slashes(attribute(location, "basepath")); }

}  // namespace pagewarm::storage::mergerfs
