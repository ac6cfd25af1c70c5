#include "tools/cli/doctor/rclone.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "tools/cli/doctor/share.h"

namespace pagewarm::cli::doctor {
namespace {

bool asks_for_full_cache(std::string arguments) {
  // It may be written as in fstab, and with or without an equals sign.
  std::ranges::replace(arguments, '_', '-');
  std::ranges::replace(arguments, '\0', '=');
  return arguments.find("vfs-cache-mode=full") != std::string::npos;
}

}  // namespace

bool has_rclone_cache(const storage::Mount& mount) {
  if (mount.type != "fuse.rclone") return false;
  const auto is_its_point = [&](std::string_view argument) {
    return std::filesystem::path(argument).lexically_normal() / "" == std::filesystem::path(mount.point) / "";
  };
  return std::ranges::any_of(of_every_process("cmdline"), [&](const std::string& arguments) {
    return asks_for_full_cache(arguments) && std::ranges::any_of(split(arguments, '\0'), is_its_point);
  });
}

std::string way_to_keep_cache(const storage::Mount& mount) {
  return std::string(has_rclone_cache(mount) ? "give rclone's cache more room, on a quick local disk"
                                             : mount.way_to_keep_cache());
}

}  // namespace pagewarm::cli::doctor
