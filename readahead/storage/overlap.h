#pragma once

#include <optional>
#include <string>
#include <vector>

#include "readahead/storage/mount.h"

namespace pagewarm::storage {

/// Whether `place` is `folder` or lies below it, by its name, through links, or through another mount of the same
/// files. Neither need exist yet. What lies below a hidden name is outside, since it is never served. May block.
[[nodiscard]] bool is_reachable_within(const std::string& place, const std::string& folder);

/// Files and folders that no link may lead to. Any thread.
class PrivatePlaces {
 public:
  /// Follows the places' own links now, and may block. Later calls do not wait for their disk.
  explicit PrivatePlaces(const std::vector<std::string>& places);

  /// The innermost place that is or holds `location`, a path without links, under the name that it has on the way
  /// there. Blocks only to make sure of a match through another mount of the same files.
  [[nodiscard]] std::optional<std::string> holding(const std::string& location, const std::vector<Mount>& mounts) const;

  /// Whether the file that a union has at `in_union`, counted from its top, is in one of the places, because that lies
  /// on one of its disks. The disks need not be known or in reach. Blocks only if the path begins as a place's ends.
  [[nodiscard]] bool is_shown_by_union(std::string_view in_union, const std::vector<Mount>& mounts) const;

  /// The other way round: whether the file at `location` is in one of the places, because that lies on a union and this
  /// is one of its disks. Blocks only if the path includes the one that such a place has in its union.
  [[nodiscard]] bool is_stored_by_union(const std::string& location, const std::vector<Mount>& mounts) const;
  [[nodiscard]] bool has_one_on_a_union() const { return !on_unions_.empty(); }

 private:
  struct OnUnion {
    std::string place, in_union;
  };

  std::vector<std::string> places_;
  std::vector<OnUnion> on_unions_;
};

}  // namespace pagewarm::storage
