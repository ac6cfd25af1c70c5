#include "tests/support/simulation/nas.h"

#include <algorithm>

namespace pagewarm::simulation {

void Nas::add_file(const std::string& name, std::uint64_t size, const std::string& disk) {
  files_[name].size = size;
  files_[name].disk = disk;
  while (std::ssize(disks_[disk].spindles_free) < knobs.spindles) disks_[disk].spindles_free.insert(TimePoint{});
}

bool Nas::is_asleep(const std::string& disk, TimePoint now) const {
  const std::optional<TimePoint>& last_read = disks_.at(disk).last_read;
  return knobs.standby > 0s && last_read && now - *last_read > knobs.standby;
}

std::span<Nas::Block> Nas::blocks_of(const std::string& file, Extent extent) {
  File& it = files_.at(file);
  const std::uint64_t unit = knobs.memory_page_bytes, end = std::min(it.size, extent.end());
  if (extent.offset >= end) return {};
  if (it.blocks.size() <= it.size / unit) it.blocks.resize(it.size / unit + 1);
  return std::span(it.blocks).subspan(extent.offset / unit, (end - 1) / unit - extent.offset / unit + 1);
}

bool Nas::is_cached(const std::string& file, Extent extent, TimePoint now) {
  return std::ranges::all_of(blocks_of(file, extent), [&](const Block& block) { return block.cached_from <= now; });
}

void Nas::evict() {
  for (auto& [name, file] : files_) {
    for (Block& block : file.blocks) {
      block.is_mapped = false;  // Reclaim unmaps a page before it finds that it is held.
      if (block.holds > 0) continue;
      fetched_in_vain += block.is_unused ? knobs.memory_page_bytes : 0;
      block = {};
    }
    if (std::ranges::count(file.blocks, 0, &Block::holds) == std::ssize(file.blocks))
      file.blocks = std::vector<Block>();
  }
}

Nas::Cursor Nas::open(const std::string& file, bool is_ours) {
  ++operations;
  for (Block& block : knobs.open_drops_cache ? std::span(files_.at(file).blocks) : std::span<Block>())
    block = {.holds = block.holds};
  return {file, is_ours};
}

TimePoint Nas::read(Cursor& cursor, Extent extent, TimePoint now) {
  const auto bring_in = [&](Extent wanted) {
    const std::span<Block> blocks = blocks_of(cursor.file, wanted);
    const auto missing = static_cast<std::uint64_t>(std::ranges::count(blocks, TimePoint::max(), &Block::cached_from));
    const TimePoint arrival = missing > 0 ? fetch(cursor, wanted, missing * knobs.memory_page_bytes, now) : now;
    for (Block& block : blocks) {
      if (block.cached_from == TimePoint::max())
        std::tie(block.cached_from, block.is_unused) = std::pair(arrival, cursor.is_ours);
    }
    return missing > 0;
  };
  const bool goes_on =
      cursor.head && extent.offset <= *cursor.head && *cursor.head - extent.offset <= knobs.kernel_read_ahead_bytes;
  if (bring_in(extent) && goes_on && !cursor.is_ours) bring_in({extent.end(), knobs.kernel_read_ahead_bytes});

  TimePoint done = now;
  const std::span<Block> blocks = blocks_of(cursor.file, extent);
  for (const Block& block : blocks) done = std::max(done, block.cached_from);
  for (Block& block : blocks) {
    block.referenced_from = std::min(block.referenced_from, done);
    block.is_unused = block.is_unused && cursor.is_ours;
  }
  return done;
}

TimePoint Nas::fetch(Cursor& cursor, Extent extent, std::uint64_t bytes, TimePoint now) {
  ++operations;
  const std::string& name = files_.at(cursor.file).disk;
  Disk& disk = disks_.at(name);
  if (is_asleep(name, now)) {
    disk.awake_from = now + knobs.spin_up;
    wake_ups.push_back({now, name, cursor.is_ours});
  }
  TimePoint done = std::max({now, disk.awake_from, cursor.sought});
  disk.last_read = done;
  if (!cursor.head && stalls.contains(cursor.file)) done += stalls[cursor.file];
  if (!cursor.head || std::max(*cursor.head, extent.offset) - std::min(*cursor.head, extent.offset) > 2 << 20) {
    const bool is_stalled = done > disk.last_read;
    cursor.sought = done = std::max(done, *disk.spindles_free.begin()) + knobs.seek;
    if (!is_stalled) disk.spindles_free.erase(disk.spindles_free.begin());
    if (!is_stalled) disk.spindles_free.insert(done);
  }
  cursor.head = extent.end();
  if (cursor.is_ours) fetched_by_us[cursor.file] += bytes;
  // The link is booked in order of asking, and is free for others during a seek.
  const Duration transfer = from_seconds(static_cast<double>(bytes) / (knobs.mb_per_s * 1e6));
  link_free_ = std::max(link_free_, now) + transfer;
  return std::max(done + transfer, link_free_);
}

}  // namespace pagewarm::simulation
