#include "readahead/storage/memory_room.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "base/text.h"

namespace pagewarm::storage {
namespace {

/// The number that follows `key` at the start of a line.
std::optional<std::uint64_t> number_in(const std::filesystem::path& file, std::string_view key = "") {
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with(key)) {
      return parse_number<std::uint64_t>(split(trimmed(std::string_view(line).substr(key.size())), ' ').front());
    }
  }
  return std::nullopt;
}

/// What ZFS would give back of its cache, which MemAvailable leaves out. Metadata is not counted, since the kernel may
/// report some of that as reclaimable already.
std::uint64_t reclaimable_from_zfs(const std::filesystem::path& arcstats) {
  std::map<std::string, std::uint64_t> bytes;
  std::ifstream in(arcstats);
  for (std::string line; std::getline(in, line);) {
    std::string name, type, value;
    std::istringstream(line) >> name >> type >> value;
    bytes[name] = parse_number<std::uint64_t>(value).value_or(0);
  }
  const std::uint64_t above_minimum = bytes["size"] - std::min(bytes["size"], bytes["c_min"]);
  return std::min(above_minimum, bytes["mru_evictable_data"] + bytes["mfu_evictable_data"]);
}

// Inside a container the named cgroup may not be visible, and its files are then at the top. Walking up finds them.
void read_cgroup(const std::filesystem::path& top, std::filesystem::path group, MemoryRoom& room) {
  constexpr std::uint64_t unlimited = 1ULL << 60;
  for (group = group.relative_path();; group = group.parent_path()) {
    for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      const std::optional<std::uint64_t> limit = number_in(top / group / name);
      if (!limit || *limit >= room.limit_bytes.value_or(unlimited)) continue;
      const std::filesystem::path usage = top / group / "memory.stat";
      room.limit_bytes = limit;
      room.anonymous_bytes = number_in(usage, "anon ").value_or(number_in(usage, "total_rss ").value_or(0));
    }
    if (group.empty()) return;
  }
}

}  // namespace

MemoryRoom read_memory_room(const std::string& root) {
  constexpr std::uint64_t assumed_kb = 512 << 10;
  MemoryRoom room{.available_bytes = number_in(root + "/proc/meminfo", "MemAvailable:").value_or(assumed_kb) << 10};
  room.total_bytes = number_in(root + "/proc/meminfo", "MemTotal:").value_or(assumed_kb) << 10;
  room.available_bytes += reclaimable_from_zfs(root + "/proc/spl/kstat/zfs/arcstats");
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::")) read_cgroup(root + "/sys/fs/cgroup", line.substr(3), room);
    if (const std::size_t at = line.find(":memory:"); at != std::string::npos) {
      read_cgroup(root + "/sys/fs/cgroup/memory", line.substr(line.find(':', at + 1) + 1), room);
    }
  }
  return room;
}

std::uint64_t warming_budget(const MemoryRoom& room, std::optional<std::uint64_t> wanted) {
  const std::uint64_t budget = wanted.value_or(std::min<std::uint64_t>(room.available_bytes / 4, 1 << 30));
  if (!room.limit_bytes) return budget;
  // The kernel evicts unread pages before those that have been read, so the unread must be the smaller part.
  return std::min(budget, (*room.limit_bytes - std::min(*room.limit_bytes, room.anonymous_bytes)) / 3);
}

std::uint64_t deck_budget(const MemoryRoom& room, std::optional<std::uint64_t> wanted) {
  const std::uint64_t limit = room.limit_bytes.value_or(UINT64_MAX);
  const std::uint64_t usual =
      std::min<std::uint64_t>(room.limit_bytes ? limit / 2 : room.total_bytes / 8, 2048ULL << 20);
  // In steps, so that it does not change with each page that the daemon allocates.
  constexpr std::uint64_t step = 4 << 20;
  const std::uint64_t safe =
      std::min(room.available_bytes / 2, (limit - std::min(limit, room.anonymous_bytes)) / 5 * 3);
  return std::min(wanted.value_or(usual), safe / step * step);
}

}  // namespace pagewarm::storage
