#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pagewarm::storage {

/// What becomes of a warmed file's cache. docs/storage.md has the table behind this.
enum class Retention {
  kept,        ///< It stays: local disks, NFS, SMB with cache=loose. Hold no idle descriptor.
  while_open,  ///< It goes at the last close: SMB's default. Hold a descriptor.
  until_open,  ///< The next open may drop it: FUSE. Hold a descriptor, and serve from it.
  never,       ///< Nothing is cached: SMB with cache=none.
};

/// One line of /proc/self/mountinfo.
struct Mount {
  std::int64_t id = 0;  ///< May be reused after an unmount.
  std::string device;   ///< "major:minor". Two mounts share a cache when this is the same.
  std::string point, type, source, options;
  std::string root;  ///< The folder of its file system that it shows: not "/" for a bind mount.

  [[nodiscard]] Retention retention() const;
  [[nodiscard]] bool is_remote() const;
  [[nodiscard]] bool is_fuse() const;
  /// Of a type that is known to join several folders into one tree.
  [[nodiscard]] bool is_union() const;
  /// Whether a lookup is answered by the kernel alone once it has been made, even if it found nothing.
  [[nodiscard]] bool is_local() const { return !is_remote() && !is_fuse(); }
  /// Whether both come from one act of mounting. A remount changes only the options.
  [[nodiscard]] bool is_same_as(const Mount& other) const {
    return id == other.id && device == other.device && point == other.point && source == other.source;
  }
  [[nodiscard]] bool has_option(std::string_view option) const;
  /// As an instruction: "mount it with cache=loose".
  [[nodiscard]] std::string_view way_to_keep_cache() const;
  bool operator==(const Mount&) const = default;
};

[[nodiscard]] std::vector<Mount> parse_mountinfo(std::string_view text);

/// The mounts that this process sees now. It reads /proc, and touches none of them.
[[nodiscard]] std::vector<Mount> read_mounts();

/// The mount that holds `location`, an absolute path without links. Null if `mounts` is empty.
[[nodiscard]] const Mount* mount_holding(const std::vector<Mount>& mounts, std::string_view location);

}  // namespace pagewarm::storage
