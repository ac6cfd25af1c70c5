#include "readahead/schedule/disk.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagewarm::engine {

bool Disk::is_slow(const Timing& timing) const {
  if (timing.residency == storage::Residency::warm) return false;
  if (!timing.wait) return timing.residency == storage::Residency::cold;
  // A chunk stands in for a seek where no file is opened for each page, but on a slow link it takes much longer.
  const Duration seek = first_read_.value_or(std::min<Duration>(slots.limit(chunk_lane).unqueued(), 100ms));
  return *timing.wait >= std::max<Duration>(seek * 3 / 4, 20ms);
}

void Disk::note_warmed_page(Audience audience, bool was_slow, TimePoint now) {
  constexpr int convinced = 4, max_trust = 16;
  // Where the kernel keeps the cache for certain, a slow page is the service's doing, or an eviction.
  if (!needs_open_files()) return;
  Benefit& it = benefits_[static_cast<std::size_t>(audience)];
  it.doubt = std::clamp(it.doubt + (was_slow ? 1 : -2), -max_trust, convinced);
  if (it.doubt <= 0) it.is_lacking = false;
  if (it.doubt == convinced) it = {convinced, true, now + 30min};
}

bool Disk::is_worth_warming(Audience audience, TimePoint now) const {
  if (mount.retention() == storage::Retention::never) return false;
  return !benefit(audience).is_lacking || now >= benefit(audience).next_trial;
}

Helps Disk::helps() const {
  if (mount.retention() == storage::Retention::never || benefit(Audience::own_readers).is_lacking) return Helps::nobody;
  return benefit(Audience::neighbours).is_lacking ? Helps::own_readers : Helps::everyone;
}

std::optional<std::string> Disk::advice() const {
  if (helps() == Helps::everyone) return std::nullopt;
  const std::string_view what = helps() == Helps::nobody
                                    ? "keeps nothing that is warmed, so read-ahead is off there"
                                    : "gives other programs warmed pages no sooner than cold ones, so read-ahead for "
                                      "them is off there";
  return fmt::format("{} ({}) {}. To change that, {}", mount.point, mount.type, what, mount.way_to_keep_cache());
}

std::optional<std::string> Disk::obstacle_to_holding() const {
  const bool needs_it_open = mount.retention() == storage::Retention::while_open;
  if (!needs_it_open && holds != false) return mount.retention() == storage::Retention::never ? advice() : std::nullopt;
  const bool is_rclone = mount.type == "fuse.rclone";
  return fmt::format(
      "{} ({}) {}, so nothing is held there. {}{}", mount.point, mount.type,
      needs_it_open ? "keeps a file's cache only while the file is open"
                    : "dropped a held page when its file was opened again",
      is_rclone ? "rclone's own cache can keep starts: " : "To change that, ",
      is_rclone ? "use --vfs-cache-mode full, with a long --vfs-cache-max-age" : mount.way_to_keep_cache());
}

bool Disk::note_io(Duration idle, Duration took, TimePoint now) {
  last_io = now;
  const Duration usual = std::max(slots.limit(head_lane).unqueued(), slots.limit(chunk_lane).unqueued());
  // Several reads wait out one wake-up, and the first to end speaks for them.
  if (idle < 5s || took < std::max<Duration>(2s, 4 * usual) || took > 2min || awoke > now - took) return false;
  // Down only slowly, since a mere stall after a pause looks the same.
  wake_time = std::max(took, wake_time * 7 / 8);
  began_waking = now - took;
  awoke = now;
  return true;
}

DiskPtr Disks::of(const storage::Mount& mount) {
  DiskPtr& disk = disks_[mount.point];
  if (disk && disk->mount.is_same_as(mount)) return disk;
  const DiskPtr before = std::exchange(disk, std::make_shared<Disk>(mount, env_.limits, env_.now()));
  if (wake_times_.contains(mount.point)) disk->wake_time = wake_times_[mount.point];
  if (before) disk->wake_time = before->wake_time;
  last_awakening_ = env_.now();
  if (const auto advice = disk->advice()) env_.advise(*advice);
  return disk;
}

void Disks::set_wake_time(const std::string& point, Duration time) {
  wake_times_[point] = time;
  if (disks_.contains(point)) disks_[point]->wake_time = time;
}

bool Disks::is_any_awake() const {
  return std::ranges::any_of(disks_, [this](const auto& each) { return is_awake(*each.second); });
}

void Disks::note_use(Disk& disk) {
  if (!is_awake(disk)) last_awakening_ = env_.now();
  disk.last_use = env_.now();
}

}  // namespace pagewarm::engine
