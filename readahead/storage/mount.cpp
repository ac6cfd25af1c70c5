#include "readahead/storage/mount.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>
#include <sstream>

#include "base/text.h"
#include "readahead/storage/roots.h"

namespace pagewarm::storage {
namespace {

/// The kernel writes a space, tab, newline or backslash as a backslash and three octal digits.
std::string unescaped(std::string_view field) {
  std::string out;
  for (std::size_t at = 0; at < field.size(); ++at) {
    unsigned char byte = field[at];
    if (byte == '\\' && field.size() - at > 3) {
      const char* digits = &field[at + 1];
      at += std::from_chars(digits, digits + 3, byte, 8).ptr - digits;
    }
    out += static_cast<char>(byte);
  }
  return out;
}

}  // namespace

bool Mount::is_fuse() const { return type == "fuse" || type == "fuseblk" || type.starts_with("fuse."); }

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
  std::vector<Mount> mounts;
  for (const std::string_view line : split(text, '\n')) {
    // ID PARENT DEVICE ROOT POINT OPTIONS [TAG...] - TYPE SOURCE OPTIONS
    const std::vector<std::string_view> words = split(line, ' ');
    const auto dash = std::ranges::find(words, "-");
    if (dash - words.begin() < 6 || words.end() - dash < 4) continue;
    mounts.push_back({.id = parse_number<std::int64_t>(words[0]).value_or(0),
                      .device = std::string(words[2]),
                      .point = unescaped(words[4]),
                      .type = std::string(dash[1]),
                      .source = unescaped(dash[2]),
                      .options = std::string(words[5]) + "," + std::string(dash[3]),
                      .root = unescaped(words[3])});
  }
  return mounts;
}

std::vector<Mount> read_mounts() {
  std::ostringstream text;
  text << std::ifstream("/proc/self/mountinfo").rdbuf();
  return parse_mountinfo(text.view());
}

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
