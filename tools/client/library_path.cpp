#include "tools/client/library_path.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/escape.h"
#include "readahead/storage/roots.h"

namespace pagewarm::client {

namespace {

storage::Roots roots_in(const std::vector<api::RootStatus>& roots) {
  std::vector<std::string> folders;
  folders.reserve(roots.size());
  for (const api::RootStatus& root : roots) folders.push_back(root.folder);
  return storage::Roots(folders);
}

}  // namespace

const api::MountStatus* mount_holding(const std::string& path, const api::Status& status) {
  const std::string location =
      roots_in(status.roots).given_location(storage::Path::parse(path).value_or(storage::Path())).value_or("");
  const api::MountStatus* deepest = nullptr;
  for (const api::MountStatus& mount : status.storage) {
    if (storage::is_within(location, mount.point) && (deepest == nullptr || mount.point.size() > deepest->point.size()))
      deepest = &mount;
  }
  return deepest;
}

std::vector<std::string> library_paths(std::string_view typed, const std::vector<api::RootStatus>& roots) {
  std::vector<std::string> paths;
  std::error_code no_working_folder;
  const std::string location = std::filesystem::absolute(typed, no_working_folder).lexically_normal();
  if (const std::optional<storage::Path> path = roots_in(roots).path_at(location)) paths.push_back(path->text());
  if (const Result<storage::Path> path =
          storage::Path::parse(std::filesystem::path(typed).lexically_normal().native())) {
    paths.push_back(path->text());
  }
  return paths;
}

tl::unexpected<Error> not_in_the_library(std::string_view typed) {
  return fail(Fault::missing, fmt::format("{} is not in the library. Give a path as the library has it, such as "
                                          "\"Series/Chapter 1\", or in full as `pagewarm status` shows its root.",
                                          printable(typed)));
}

}  // namespace pagewarm::client
