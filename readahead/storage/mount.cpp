#include "readahead/storage/mount.h"

#include <fmt/core.h>
#include <libmount/libmount.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>

#include "base/text.h"
#include "readahead/storage/roots.h"

namespace pagewarm::storage {
namespace {

constexpr const char* mountinfo = "/proc/self/mountinfo";

std::string text_of(const char* field) { return field != nullptr ? field : ""; }

/// Takes a stream that may be null, and closes it. libmount is given no cache, so it resolves no mount's paths.
std::vector<Mount> mounts_in(std::FILE* opened) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(opened, std::fclose);
  const std::unique_ptr<libmnt_table, decltype(&mnt_unref_table)> table(mnt_new_table(), mnt_unref_table);
  const std::unique_ptr<libmnt_iter, decltype(&mnt_free_iter)> cursor(mnt_new_iter(MNT_ITER_FORWARD), mnt_free_iter);
  if (!stream || !table || mnt_table_parse_stream(table.get(), stream.get(), mountinfo) != 0) return {};

  std::vector<Mount> mounts;
  for (libmnt_fs* entry = nullptr; mnt_table_next_fs(table.get(), cursor.get(), &entry) == 0;) {
    const dev_t device = mnt_fs_get_devno(entry);
    mounts.push_back({.id = mnt_fs_get_id(entry),
                      .device = fmt::format("{}:{}", major(device), minor(device)),
                      .point = text_of(mnt_fs_get_target(entry)),
                      .type = text_of(mnt_fs_get_fstype(entry)),
                      .source = text_of(mnt_fs_get_source(entry)),
                      .options = text_of(mnt_fs_get_options(entry)),
                      .root = text_of(mnt_fs_get_root(entry))});
  }
  return mounts;
}

}  // namespace

bool Mount::is_fuse() const { return type == "fuse" || type == "fuseblk" || type.starts_with("fuse."); }

bool Mount::is_union() const {
  return type == "fuse.mergerfs" || type == "fuse.shfs" || type == "fuse.mhddfs" || type.starts_with("fuse.unionfs");
}

bool Mount::is_remote() const {
  constexpr std::array<std::string_view, 11> remote{"nfs",       "nfs4",        "cifs",          "smb3",
                                                    "9p",        "ceph",        "virtiofs",      "fuse.sshfs",
                                                    "fuse.s3fs", "fuse.rclone", "fuse.glusterfs"};
  return std::ranges::find(remote, type) != remote.end();
}

bool Mount::has_option(std::string_view option) const {
  const std::vector<std::string_view> all = split(options, ',');
  return std::ranges::find(all, option) != all.end();
}

std::string_view Mount::way_to_keep_cache() const {
  if (!is_fuse())
    return has_option("nolease") ? "mount it with cache=loose, and without nolease" : "mount it with cache=loose";
  if (is_union()) return "give pagewarm the disks that it joins, as pagewarm doctor shows";
  // A FUSE program's own options do not show in the mount table.
  if (type == "fuse.rclone") return "check that rclone runs with --vfs-cache-mode full, and has room for its cache";
  return "check that it is mounted with -o kernel_cache, and without direct_io";
}

Retention Mount::retention() const {
  // Whether a FUSE mount keeps its cache is its program's choice at each open, and does not show in the options.
  if (is_fuse()) return Retention::until_open;
  if (type != "cifs" && type != "smb3") return Retention::kept;
  if (has_option("cache=none")) return Retention::never;
  const bool strict = has_option("cache=strict") || options.find("cache=") == std::string::npos;
  if (!strict) return Retention::kept;
  return has_option("nolease") ? Retention::never : Retention::while_open;
}

std::vector<Mount> parse_mountinfo(std::string_view text) {
  std::string buffer(text);
  return mounts_in(fmemopen(buffer.data(), buffer.size(), "r"));
}

std::vector<Mount> read_mounts() { return mounts_in(std::fopen(mountinfo, "re")); }

const Mount* mount_holding(const std::vector<Mount>& mounts, std::string_view location) {
  const Mount* best = nullptr;
  for (const Mount& mount : mounts) {
    // Of two on one point, the later covers the earlier.
    if (is_within(location, mount.point) && (best == nullptr || mount.point.size() >= best->point.size()))
      best = &mount;
  }
  return best;
}

}  // namespace pagewarm::storage
