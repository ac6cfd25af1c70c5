#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "readahead/storage/path.h"

namespace pagewarm::storage {

/// Whether one absolute path is the other, or lies below it, going by their text.
[[nodiscard]] bool is_within(std::string_view location, std::string_view folder);

/// Maps library paths to this machine's. A single root is the top; each of several is a top-level folder, named as
/// its own folder is. Any thread, and only `resolve_links` touches the storage.
class Roots {
 public:
  explicit Roots(const std::vector<std::string>& folders);

  [[nodiscard]] std::vector<Path> tops() const;
  [[nodiscard]] bool has_several() const { return roots_.size() > 1; }

  /// Below the root as the user named it.
  [[nodiscard]] std::optional<std::string> given_location(const Path& path) const;
  /// Below where the root's own links led, when they were last resolved.
  [[nodiscard]] std::optional<std::string> real_location(const Path& path) const;

  [[nodiscard]] bool is_behind_a_link(const Path& path) const;
  /// Finds out again where the root of `path` really is. True if that has changed.
  bool resolve_links(const Path& path);

  /// The library's path for a location without links. Nothing if that is in no root, or is hidden there.
  [[nodiscard]] std::optional<Path> path_at(std::string_view location) const;

 private:
  struct Root {
    Path top;
    std::string given, real;
  };

  [[nodiscard]] std::optional<std::string> location(const Path& path, std::string Root::* base) const;

  mutable std::mutex mutex_;  ///< Guards each `real`.
  std::vector<Root> roots_;
};

}  // namespace pagewarm::storage
