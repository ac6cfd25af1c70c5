#include "daemon/warm/mounts.h"

#include <spdlog/spdlog.h>

#include "base/escape.h"

namespace pagewarm::warm {
namespace {

void say_it_cannot_help(const storage::Mount& mount, Helps helps) {
  const std::string_view advice = mount.is_fuse()
                                      ? "Mount it with --vfs-cache-mode full (rclone), kernel_cache (sshfs, bindfs) or "
                                        "cache.files=auto-full (mergerfs)"
                                      : "Mount it with cache=loose";
  const std::string_view what =
      helps == Helps::nobody ? "caches nothing, so read-ahead is off there"
                             : "drops a file's cache at every open, so read-ahead for other programs is off there";
  spdlog::warn("{} ({}) {}. {}.", printable(mount.point), printable(mount.type), what, advice);
}

}  // namespace

Mounts::Known& Mounts::find(const storage::Path& path) {
  const std::shared_ptr<const storage::Mount> mount = storage_.mount_of(path);
  Known& known = by_point_[mount->point];
  if (known.id != 0 && known.mount.id == mount->id && known.mount.options == mount->options) return known;

  known = {.id = ++last_id_, .mount = *mount};
  if (mount->retention() == storage::Retention::never) {
    known.helps = Helps::nobody;
    say_it_cannot_help(*mount, known.helps);
  } else if (mount->retention() != storage::Retention::kept) {
    known.trials_left = 8;
  }
  return known;
}

bool Mounts::begin_trial(const storage::Path& path) {
  Known& known = find(path);
  if (known.is_on_trial || known.trials_left == 0) return false;
  --known.trials_left;
  return known.is_on_trial = true;
}

void Mounts::end_trial(const storage::Path& path, std::optional<Helps> found) {
  Known& known = find(path);
  if (!std::exchange(known.is_on_trial, false) || !found) return;
  known.trials_left = 0;
  known.helps = *found;
  if (known.helps != Helps::everyone) say_it_cannot_help(known.mount, known.helps);
}

}  // namespace pagewarm::warm
