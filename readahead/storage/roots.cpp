#include "readahead/storage/roots.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

namespace pagewarm::storage {
namespace {

std::string absolute_folder(const std::string& folder) {
  std::error_code ignored;
  std::string text = std::filesystem::absolute(folder, ignored).lexically_normal();
  while (text.size() > 1 && text.ends_with('/')) text.pop_back();
  return text;
}

std::string top_name(std::string_view folder) {
  const std::string_view name = folder.substr(folder.rfind('/') + 1);
  return name.empty() || is_hidden(name) ? fmt::format("_{}", name) : std::string(name);
}

}  // namespace

bool is_within(std::string_view location, std::string_view folder) {
  if (!location.starts_with(folder)) return false;
  return location.size() == folder.size() || folder.ends_with('/') || location[folder.size()] == '/';
}

Roots::Roots(const std::vector<std::string>& folders) {
  for (const std::string& named : folders) {
    const std::string folder = absolute_folder(named);
    if (std::ranges::count(roots_, folder, &Root::given) > 0) continue;
    Path top = Path().child(top_name(folder));
    for (int copy = 2; std::ranges::count(roots_, top, &Root::top) > 0; ++copy) {
      top = Path().child(fmt::format("{} ({})", top_name(folder), copy));
    }
    roots_.push_back({top, folder, folder});
  }
  if (roots_.size() == 1) roots_[0].top = Path();
}

std::vector<Path> Roots::tops() const {
  std::vector<Path> tops;
  tops.reserve(roots_.size());
  for (const Root& root : roots_) tops.push_back(root.top);
  return tops;
}

std::optional<std::string> Roots::given_location(const Path& path) const { return location(path, &Root::given); }

std::optional<std::string> Roots::real_location(const Path& path) const { return location(path, &Root::real); }

std::optional<std::string> Roots::location(const Path& path, std::string Root::* base) const {
  const std::lock_guard lock(mutex_);
  for (const Root& root : roots_) {
    if (!root.top.contains(path)) continue;
    const std::string_view rest = root.top.rest_of(path);
    std::string text;
    text.reserve((root.*base).size() + 1 + rest.size());
    text += root.*base;
    if (!rest.empty() && !text.ends_with('/')) text += '/';
    text += rest;
    return text;
  }
  return std::nullopt;
}

bool Roots::is_behind_a_link(const Path& path) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(roots_,
                             [&](const Root& root) { return root.real != root.given && root.top.contains(path); });
}

bool Roots::resolve_links(const Path& path) {
  const auto root = std::ranges::find_if(roots_, [&](const Root& each) { return each.top.contains(path); });
  if (root == roots_.end()) return false;
  std::error_code error;
  std::string real = std::filesystem::canonical(root->given, error);
  // A share that fails to answer is still where it was. A link that leads nowhere must not keep its old target.
  if (error && error != std::errc::no_such_file_or_directory) return false;
  if (error) real = root->given;
  const std::lock_guard lock(mutex_);
  return std::exchange(root->real, real) != real;
}

std::optional<Path> Roots::path_at(std::string_view location) const {
  const std::lock_guard lock(mutex_);
  for (const Root& root : roots_) {
    if (!is_within(location, root.real)) continue;
    const Result<Path> path = Path::parse(fmt::format("{}/{}", root.top.text(), location.substr(root.real.size())));
    if (path) return *path;
  }
  return std::nullopt;
}

}  // namespace pagewarm::storage
